"""AmberScript: how data is laid out, what each EXPECT accepts and rejects, and the verdicts."""

import re
import struct
import unittest

from PIL import Image
from program import LAVAPIPE, ProgramTest

ADD = """#!amber
VIRTUAL_FILE "step.glsl"
layout(constant_id = 0) const int STEP = 1;
END
SHADER compute add GLSL TARGET_ENV vulkan1.1
#version 450
#include "step.glsl"
layout(binding = 0) buffer B { int v[]; };
void main() { v[gl_WorkGroupID.x] += STEP * v.length(); }
END
BUFFER data DATA_TYPE int32 SIZE 66 SERIES_FROM 10 INC_BY -1
BUFFER before FORMAT R32_SINT
PIPELINE compute whole
  ATTACH add
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
DERIVE_PIPELINE part FROM whole
  ATTACH add SPECIALIZE 0 AS int32 -100
  BIND BUFFER data AS storage_dynamic DESCRIPTOR_SET 0 BINDING 0 \\
    OFFSET 128 DESCRIPTOR_OFFSET 128 DESCRIPTOR_RANGE 4
END
REPEAT 3
  COPY data TO before
  RUN whole 2 1 1
END
RUN TIMED_EXECUTION part 1 1 1
EXPECT before IDX 0 EQ 142 141 8
EXPECT data IDX 0 EQ 208 207 8
EXPECT data IDX 256 EQ -154 -55
"""

DATA = """#!amber
BUFFER f DATA_TYPE float DATA 1.0 100.0 nan inf END
BUFFER g DATA_TYPE float DATA 1.0 102.0 nan inf END
BUFFER i DATA_TYPE int8 DATA -1 5 END
BUFFER j DATA_TYPE int8 DATA -4 1 END
BUFFER u DATA_TYPE uint64 DATA 0xffffffffffffffff END
IMAGE p FORMAT B8G8R8A8_UNORM DIM_2D WIDTH 2 HEIGHT 1 DATA 30 20 10 255  0 0 0 0 END
IMAGE q FORMAT B8G8R8A8_UNORM DIM_2D WIDTH 2 HEIGHT 1 DATA 0 0 0 0  158 20 10 255 END
"""
# Each pair holds one expectation that is met and one that is just missed.
EXPECTATIONS = [
    ("f IDX 0 EQ 1 100 nan inf", "f IDX 0 EQ 1.0000001"),
    ("f IDX 8 NE 0", "f IDX 8 NE nan"),
    ("f IDX 4 TOLERANCE .5 EQ 100.5", "f IDX 4 TOLERANCE .5 EQ 100.6"),
    ("f IDX 4 TOLERANCE 2% EQ 102", "f IDX 4 TOLERANCE 1% EQ 102"),
    ("f IDX 12 TOLERANCE 1% EQ inf", "f IDX 0 TOLERANCE 1% EQ inf"),
    ("f IDX 12 GT 1e38", "f IDX 8 GT 0"),
    ("i IDX 0 LT 0 6", "i IDX 0 LT 0 5"),
    ("i IDX 0 LE -1 5", "i IDX 0 LE -2"),
    ("i IDX 1 GE 5", "i IDX 1 GT 5"),
    ("u IDX 0 EQ 18446744073709551615", "u IDX 0 EQ 18446744073709551614"),
    ("f EQ_BUFFER f", "f EQ_BUFFER g"),
    ("i RMSE_BUFFER j TOLERANCE 3.54", "i RMSE_BUFFER j TOLERANCE 3.53"),
    ("p EQ_HISTOGRAM_EMD_BUFFER q TOLERANCE 0.25", "p EQ_HISTOGRAM_EMD_BUFFER q TOLERANCE 0.24"),
    ("p IDX 0 0 SIZE 1 1 EQ_RGBA 10 20 30 255", "p IDX 0 0 SIZE 1 1 EQ_RGBA 10 20 30 254"),
    ("p IDX 1 0 SIZE 1 1 EQ_RGB 0 0 0", "p IDX 0 0 SIZE 2 1 EQ_RGB 0 0 0"),
    (
        "p IDX 0 0 SIZE 1 1 EQ_RGB 10 20 40 TOLERANCE 0 0 0.04",
        "p IDX 0 0 SIZE 1 1 EQ_RGB 10 30 30 TOLERANCE 0 0 0.04",
    ),
]


class ScriptTest(ProgramTest):
    def test_steps_on_each_executor(self) -> None:
        self.write("add.amber", ADD)
        for device in "lanewise", LAVAPIPE:
            self.assertEqual(
                self.output(f"run add.amber --device {device}"),
                "pass add.amber\n1 passed, 0 failed, 0 unsupported\n",
            )

    def test_each_expectation_is_met_and_missed(self) -> None:
        for number, (met, missed) in enumerate(EXPECTATIONS):
            self.write(f"all/met/{number:02}.amber", f"{DATA}EXPECT {met}\n")
            self.write(f"all/missed/{number:02}.amber", f"{DATA}EXPECT {missed}\n")
        numbers = range(len(EXPECTATIONS))
        verdicts = [
            line for line in self.output("run all", status=1).splitlines() if not line.startswith(" ")
        ]
        expected = [f"pass all/met/{n:02}.amber" for n in numbers] + [
            f"FAIL all/missed/{n:02}.amber" for n in numbers
        ]
        self.assertEqual(
            verdicts, [*expected, f"{len(numbers)} passed, {len(numbers)} failed, 0 unsupported"]
        )
        for number in numbers:
            self.run_program(f"run all/missed/{number:02}.amber", status=1)

    def test_a_failure_gives_the_line_and_the_first_values(self) -> None:
        self.write(
            "a.amber", "#!amber\nBUFFER b DATA_TYPE int32 SIZE 99 FILL -7\n\nEXPECT b IDX 4 EQ -7" + " 3" * 50
        )
        text = self.output("run a.amber", status=1)
        self.assertIn("a.amber:4: b: 50 of 51 values are wrong\n    at byte 8: got -7, expected 3\n", text)
        self.assertLess(text.count("\n"), 15)

    def test_layouts_and_initializers(self) -> None:
        self.write("values.txt", "0x10 # sixteen\n-2\n")
        self.write("values.bin", struct.pack("2h", 5, 6))
        Image.new("RGB", (1, 1), (1, 2, 3)).save(self.folder / "pixel.png")
        structure = "STRUCT S\n vec3<float> a\n int32 b\n mat2x2<float> m\nEND\n"
        structure += "STRUCT T STRIDE 12\n uint8 a OFFSET 5\nEND\n"
        for declaration, expected in [
            ("DATA_TYPE vec3<float> DATA 1 2 3 4 5 6 END", struct.pack("3f4x3f4x", 1, 2, 3, 4, 5, 6)),
            ("DATA_TYPE mat2x2<float> DATA 1 2 3 4 END", struct.pack("4f", 1, 2, 3, 4)),
            ("DATA_TYPE mat2x2<float> STD140 DATA 1 2 3 4 END", struct.pack("2f8x2f8x", 1, 2, 3, 4)),
            ("DATA_TYPE int32[] STD140 SIZE 2 FILL -1", struct.pack("i12xi12x", -1, -1)),
            ("DATA_TYPE S DATA 1 2 3 4 5 6 7 8 END", struct.pack("3fi4f", 1, 2, 3, 4, 5, 6, 7, 8)),
            (
                "DATA_TYPE S STD140 DATA 1 2 3 4 5 6 7 8 END",
                struct.pack("3fi2f8x2f8x", 1, 2, 3, 4, 5, 6, 7, 8),
            ),
            ("DATA_TYPE T SIZE 1 FILL 9", struct.pack("5xB6x", 9)),
            ("DATA_TYPE float16 DATA 1.0009 -1.001 END", struct.pack("2H", 0x3C00, 0xBC01)),
            ("DATA_TYPE double SIZE 3 SERIES_FROM 0.5 INC_BY -1", struct.pack("3d", 0.5, -0.5, -1.5)),
            ("DATA_TYPE uint8 SIZE 3 SERIES_FROM 254 INC_BY 1", bytes([254, 255, 0])),
            ("DATA_TYPE int32 SIZE 2 FILE TEXT values.txt", struct.pack("2i", 16, -2)),
            ("DATA_TYPE int16 SIZE 2 FILE BINARY values.bin", struct.pack("2h", 5, 6)),
            ("FORMAT B8G8R8A8_UNORM FILE PNG pixel.png", bytes([3, 2, 1, 255])),
            ("FORMAT R8_UINT WIDTH 2 HEIGHT 1 MIP_LEVELS 2 DATA 1 2 3 END", bytes([1, 2, 3])),
        ]:
            with self.subTest(declaration):
                self.write("a.amber", f"#!amber\n{structure}BUFFER b {declaration}\n")
                self.output("run a.amber --save b=b.bin")
                self.assertEqual((self.folder / "b.bin").read_bytes(), expected)

    def test_addresses_in_data(self) -> None:
        self.write(
            "a.comp",
            "#version 450\n#extension GL_EXT_buffer_reference : require\n"
            "layout(buffer_reference) buffer Word { uint v; };\n"
            "layout(binding = 0) buffer Table { Word words[]; };\nvoid main() { words[1].v += 5; }\n",
        )
        self.write(
            "a.amber",
            "#!amber\nSHADER compute s GLSL FILE a.comp\nBUFFER word DATA_TYPE uint32 DATA 2 END\n"
            "BUFFER table DATA_TYPE uint64 DATA 0 @word END\nPIPELINE compute p\nATTACH s\n"
            "BIND BUFFER table AS storage DESCRIPTOR_SET 0 BINDING 0\nEND\nRUN p 1 1 1\n"
            "EXPECT word IDX 0 EQ 7\n",
        )
        self.output("run a.amber")
        self.output(f"diff a.amber --against {LAVAPIPE}")

    def test_what_is_not_compute_is_unsupported(self) -> None:
        lines = [
            "SHADER vertex v PASSTHROUGH",
            "PIPELINE graphics p",
            "DEVICE_FEATURE geometryShader",
            "DEVICE_EXTENSION VK_KHR_ray_query",
            "IMAGE i FORMAT R32_UINT DIM_2D WIDTH 1 HEIGHT 1 SAMPLES 4",
            "BUFFER b FORMAT BC1_RGB_UNORM_BLOCK",
            "[compute shader]",
        ]
        for number, line in enumerate(lines):
            self.write(f"{number}.amber", f"#!amber\n{line}\n")
        self.assertIn(f"0 passed, 0 failed, {len(lines)} unsupported", self.output("run .", status=2))

    def test_a_script_may_ask_for_any_shader_extension_of_the_driver(self) -> None:
        names = set(re.findall(r"VK_[A-Z]+_shader_\w+", self.output("exec vulkaninfo")))
        self.assertIn("VK_KHR_shader_fma", names)
        self.write("all.amber", "".join(f"DEVICE_EXTENSION {name}\n" for name in sorted(names)))
        self.output("run all.amber")

    def test_mistakes_are_refused_with_their_line(self) -> None:
        for text, cause in [
            ("FROB", "a.amber:9: expected a statement, not 'FROB'"),
            ("EXPECT z IDX 0 EQ 1", "a.amber:9: there is no BUFFER 'z'"),
            ("EXPECT i IDX 1 EQ 5 5", "value 2 lies past the 2 bytes of i"),
            ("EXPECT i IDX 0 EQ", "not a value"),
            ("EXPECT i EQ_BUFFER f", "i has 2 bytes, and f has 16"),
            ("EXPECT p IDX 1 0 SIZE 2 1 EQ_RGB 0 0 0", "outside"),
            ("BUFFER b DATA_TYPE uint8 DATA\n1\n256 END", "a.amber:11: '256' is not a value of type u8"),
            ("BUFFER b DATA_TYPE vec2<float> DATA 1 2 3 END", "no whole number of vec2<float>"),
            ("BUFFER b DATA_TYPE float DATA 1 2", "END"),
            ("BUFFER b DATA_TYPE float SIZE 4000000000000000 FILL 1", "do not fit in memory"),
            ("BUFFER f DATA_TYPE float DATA 1 END", "already"),
            ("SHADER compute s GLSL\n#version 450\nvoid main() { oops; }\nEND", "a.amber:11: error: 'oops'"),
            ("SHADER compute s SPIRV-ASM\n\nOpOops\nEND", "a.amber:11:1"),
            ("PIPELINE compute c\nEND", "no ATTACH"),
        ]:
            with self.subTest(text):
                self.write("a.amber", DATA + text + "\n")
                self.assert_refused("run a.amber", cause)
        self.assert_refused("run a.amber --groups 2", "--groups is for shaders")
        (self.folder / "empty").mkdir()
        self.assert_refused("run empty", "holds no .amber scripts")


if __name__ == "__main__":
    unittest.main()
