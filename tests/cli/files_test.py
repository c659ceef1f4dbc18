"""Files as people save them, and images from and to files."""

import io
import struct
import subprocess
import unittest
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from program import LAVAPIPE, ProgramTest, glsl

ANY_BUFFER = glsl("layout(binding = 0) buffer B { uint v[]; };", "")
ANSWER = glsl("layout(binding = 0) buffer B { uint v; };", "\tv = 42;\t// größer als 四十")
PIXEL = "ivec2 p = ivec2(gl_GlobalInvocationID.xy);"
PICTURE = np.random.default_rng(1).integers(0, 256, (3, 5, 4), "u1")


def png(width: int, depth: int, color_type: int, row: bytes, extra: dict[bytes, bytes]) -> bytes:
    chunks = {b"IHDR": struct.pack(">IIBBBBB", width, 1, depth, color_type, 0, 0, 0), **extra}
    chunks |= {b"IDAT": zlib.compress(b"\0" + row), b"IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in chunks.items()
    )


class FilesTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("any.comp", ANY_BUFFER)
        Image.fromarray(PICTURE).save(self.folder / "in.png")

    def read_back(self, name: str) -> NDArray[Any]:
        self.output(f"run any.comp --buffer 0={name} --save 0=out.npy")
        return np.asarray(np.load(self.folder / "out.npy"))

    def test_text_with_any_line_ending_or_mark(self) -> None:
        script = (
            f"#!amber\nSHADER compute s GLSL\n{ANSWER}END\nBUFFER\tb DATA_TYPE uint32 \\\n"
            " SIZE 1 FILL 0 # é\n"
        )
        script += (
            "PIPELINE compute p\nATTACH s\nBIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0\nEND\n"
            "RUN p 1 1 1\nEXPECT b IDX 0 EQ 42"
        )
        for start, ending in ("", "\r\n"), ("\ufeff", "\n"), ("\ufeff", "\r"):
            source = self.write("déjà vu/a.comp", start + ANSWER.replace("\n", ending))
            self.assertEqual(self.numbers("run", source, "--buffer 0=u32x1 --print 0"), [42])
            self.assertIn(
                "1 passed",
                self.output("run", self.write("déjà vu/A.AMBER", start + script.replace("\n", ending))),
            )
        self.write("wide.comp", ANSWER.encode("utf-16"))
        self.assert_refused("run wide.comp", "UTF-16")

    def test_spirv_in_either_byte_order_and_as_assembly(self) -> None:
        self.write("a.comp", ANSWER)
        subprocess.run(
            ["glslangValidator", "--quiet", "-V", "a.comp", "-o", "little.spv"], cwd=self.folder, check=True
        )
        subprocess.run(["spirv-dis", "little.spv", "-o", "a.txt"], cwd=self.folder, check=True)
        self.write("big", np.fromfile(self.folder / "little.spv", "<u4").astype(">u4").tobytes())
        for name in "little.spv", "big", "a.txt":
            self.assertEqual(self.numbers(f"run {name} --buffer 0=u32x1 --print 0"), [42])

    def test_includes_are_found_beside_the_source(self) -> None:
        self.write("src/lib/answer.glsl", "\ufeff#define ANSWER 42\r\n")
        self.write(
            "src/a.comp",
            glsl('#include "lib/answer.glsl"\nlayout(binding = 0) buffer B { uint v; };', "v = ANSWER;"),
        )
        self.assertEqual(self.numbers("run src/a.comp --buffer 0=u32x1 --print 0"), [42])
        self.write("src/lib/answer.glsl", '#include "answer.glsl"\n')
        self.assert_refused("run src/a.comp", "nested")

    def test_npy_of_each_version_type_and_order(self) -> None:
        values = np.arange(24).reshape(2, 3, 4)
        for version, dtype, order in [
            ((1, 0), "<f4", "F"),
            ((2, 0), ">i2", "C"),
            ((3, 0), ">f8", "F"),
            ((1, 0), "u1", "F"),
            ((1, 0), ">f2", "C"),
            ((1, 0), "<u8", "C"),
        ]:
            file = io.BytesIO()
            np.lib.format.write_array(
                file, np.array(values, dtype, order="F" if order == "F" else "C"), version
            )  # type: ignore[no-untyped-call, unused-ignore]
            self.write("in.npy", file.getvalue())
            np.testing.assert_array_equal(
                self.read_back("in.npy"), values.astype(dtype.lstrip("<>")), strict=True
            )
        for odd in np.array(7, "u4"), np.zeros((0, 3), "f4"):
            np.save(self.folder / "in.npy", odd)
            np.testing.assert_array_equal(self.read_back("in.npy"), odd, strict=True)

    def test_bad_arrays_and_pictures_name_their_fault(self) -> None:
        np.save(self.folder / "complex.npy", np.zeros(2, "c8"))
        np.save(self.folder / "records.npy", np.zeros(2, "f4,i4"))
        np.save(self.folder / "whole.npy", np.zeros(8, "f4"))
        self.write("cut.npy", (self.folder / "whole.npy").read_bytes()[:-1])
        self.write("text.npy", "1, 2, 3, 4, 5, 6")
        self.write("cut.png", (self.folder / "in.png").read_bytes()[:60])
        for name, cause in [
            ("complex.npy", "'<c8'"),
            ("records.npy", "structured"),
            ("cut.npy", "cut short"),
            ("text.npy", "not a .npy"),
            ("cut.png", "cut short"),
            (".", "directory"),
        ]:
            self.assert_refused(f"run any.comp --buffer 0={name}", cause)

    def test_png_of_each_depth_and_color_type(self) -> None:
        gamma = {b"gAMA": struct.pack(">I", 45455)}
        for depth, color_type, row, extra, expected in [
            (1, 0, b"\x40", {}, [[0, 0, 0, 255], [255] * 4]),
            (2, 0, b"\x60", {}, [[85, 85, 85, 255], [170, 170, 170, 255]]),
            (
                4,
                3,
                b"\x10",
                {b"PLTE": bytes([1, 2, 3, 4, 5, 6]), b"tRNS": b"\x07"},
                [[4, 5, 6, 255], [1, 2, 3, 7]],
            ),
            (8, 4, bytes([1, 2, 3, 4]), {}, [[1, 1, 1, 2], [3, 3, 3, 4]]),
            (8, 2, bytes([1, 2, 3, 4, 5, 6]), gamma, [[1, 2, 3, 255], [4, 5, 6, 255]]),
            (16, 0, struct.pack(">2H", 258, 40000), gamma, [[258] * 3 + [65535], [40000] * 3 + [65535]]),
            (16, 6, struct.pack(">8H", *range(250, 258)), {}, [[250, 251, 252, 253], [254, 255, 256, 257]]),
        ]:
            self.write("depth.png", png(2, depth, color_type, row, dict(extra)))
            self.assertEqual(self.read_back("depth.png").tolist(), [expected])

    def test_buffers_are_saved_as_pictures(self) -> None:
        cases: list[tuple[NDArray[Any], NDArray[Any]]] = [
            (PICTURE[..., :3], PICTURE[..., :3]),
            (PICTURE.view("u4")[..., 0], PICTURE),
            (PICTURE[..., 0].astype("u2") * 200, PICTURE[..., 0].astype("u2") * 200),
            (np.array([[-1, 0.2, 2, np.nan]], "f4"), np.array([[0, 51, 255, 0]])),
        ]
        for array, expected in cases:
            np.save(self.folder / "in.npy", array)
            self.output("run any.comp --buffer 0=in.npy --save 0=out.png")
            np.testing.assert_array_equal(np.asarray(Image.open(self.folder / "out.png")), expected)

    def test_images_take_the_format_that_the_shader_declares(self) -> None:
        self.write(
            "swap.comp",
            glsl(
                "layout(binding = 0, rgba32f) readonly uniform image2D source;\n"
                "layout(binding = 1, rgba8) writeonly uniform image2D target;",
                PIXEL + "imageStore(target, p, imageLoad(source, p).bgra);",
            ),
        )
        for device in "lanewise", LAVAPIPE:
            self.output(
                f"run swap.comp --groups 5,3 --buffer source=in.png --buffer target=f32x3x5 --device "
                f"{device}",
                "--save target=out.png --save source=source.npy",
            )
            np.testing.assert_array_equal(
                np.asarray(Image.open(self.folder / "out.png")), PICTURE[..., [2, 1, 0, 3]]
            )
            np.testing.assert_array_equal(
                np.load(self.folder / "source.npy"), (PICTURE / 255).astype("f4"), strict=True
            )
        self.assert_refused("run swap.comp --buffer source=u8x64", "takes the shape HEIGHTxWIDTH[xCHANNELS]")

    def test_samplers(self) -> None:
        np.save(self.folder / "ramp.npy", np.array([[0, 8]], "f4"))
        self.write(
            "sample.comp",
            glsl(
                "layout(binding = 0) uniform sampler2D both;\nlayout(binding = 1) uniform texture2D image;\n"
                "layout(binding = 2) uniform sampler state;\nlayout(binding = 3) buffer O { vec2 o; };",
                "o = vec2(textureLod(both, vec2(0.375, 0.5), 0).r, textureLod(sampler2D(image, state), "
                "vec2(1.25, 0.5), 0).r);",
            ),
        )
        job = "run sample.comp --buffer both=ramp.npy --buffer image=ramp.npy --buffer o=f32x2 --print o"
        self.assertEqual(self.numbers(job), [2, 8])
        self.assertEqual(self.numbers(job, "--sampler both=nearest --sampler state=repeat"), [0, 0])
        self.assert_refused(f"{job} --sampler both=cubic", "'cubic' is none of")

    def test_layers_and_texel_buffers(self) -> None:
        np.save(self.folder / "layers.npy", np.arange(24, dtype="i4").reshape(2, 3, 4))
        self.write(
            "layers.comp",
            glsl(
                "layout(binding = 0, r32i) uniform iimage2DArray layers;\n"
                "layout(binding = 1, r32i) uniform iimageBuffer row;",
                "imageStore(row, 1, imageLoad(layers, ivec3(3, 1, 1)));",
            ),
        )
        for device in "lanewise", LAVAPIPE:
            self.assertEqual(
                self.numbers(
                    f"run layers.comp --buffer 0=layers.npy --buffer 1=i32x2 --print 1 --device {device}"
                ),
                [0, 19],
            )


if __name__ == "__main__":
    unittest.main()
