"""diff and bench, with lavapipe as the other device and with planted differences."""

import io
import json
import unittest
import zipfile
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from program import LAVAPIPE, ProgramTest, glsl

PARTICLES = glsl(
    "#extension GL_KHR_shader_subgroup_basic : require\n"
    "struct Particle { uint id; vec3 vel; float mass; };\n"
    "layout(binding = 0) buffer State { Particle particles[]; };\n"
    "layout(binding = 1, rgba8) writeonly uniform image2D picture;\n"
    "layout(binding = 2) readonly buffer Speed { float speed; };",
    "uint i = gl_GlobalInvocationID.x;\n"
    "particles[i] = Particle(gl_SubgroupSize, vec3(i, speed + i, 0), 1);\n"
    "imageStore(picture, ivec2(i % 8, i / 8), vec4(i / 255.0, 0.2, 0, 1));",
    "local_size_x = 32",
)
JOB = "particles.comp --buffer particles=f32x32x8 --buffer picture=u8x4x8x4 --buffer speed=f32x1"


class DeviceTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("particles.comp", PARTICLES)

    def record(self, changes: dict[str, Callable[[bytes], bytes]] | None = None) -> None:
        self.output(f"diff {JOB} --record gpu.npz --device {LAVAPIPE}")
        with zipfile.ZipFile(self.folder / "gpu.npz") as archive:
            entries = {name: archive.read(name) for name in archive.namelist()}
        with zipfile.ZipFile(self.folder / "gpu.npz", "w") as archive:
            for name, data in entries.items():
                archive.writestr(name, changes[name](data) if changes and name in changes else data)

    @staticmethod
    def planting(values: dict[tuple[int, ...], float]) -> Callable[[bytes], bytes]:
        def plant(data: bytes) -> bytes:
            array, file = np.load(io.BytesIO(data)), io.BytesIO()
            for index, value in values.items():
                array[index] = value
            np.save(file, array)
            return file.getvalue()

        return plant

    def test_a_device_goes_by_index_name_or_manifest(self) -> None:
        for device in "0", "LLVMpipe", "lavapipe", LAVAPIPE:
            text = self.output(f"diff {JOB} --against {device}", VK_DRIVER_FILES=LAVAPIPE)
            self.assertIn("State: identical\npicture: identical\n", text)
        self.assertIn(
            "0  llvmpipe",
            self.run_program(f"diff {JOB} --against voodoo", status=2, VK_DRIVER_FILES=LAVAPIPE).stderr,
        )

    def test_the_use_of_vulkan_is_valid(self) -> None:
        done = self.run_program(
            f"bench {JOB} --runs 2 --device {LAVAPIPE}",
            VK_INSTANCE_LAYERS="VK_LAYER_KHRONOS_validation",
            VK_LOADER_DEBUG="layer",
        )
        self.assertIn("VK_LAYER_KHRONOS_validation", done.stderr)
        self.assertNotIn("VUID", done.stdout + done.stderr)

    def test_the_subgroup_size_is_the_other_devices_unless_given(self) -> None:
        state, picture = self.report(f"diff {JOB} --against {LAVAPIPE} --subgroup-size 64", status=1)[
            "outputs"
        ]
        self.assertEqual(
            (state["differences"], state["first"][1]["element"], state["first"][1]["a"]),
            (32, "particles[1].id", 64),
        )
        self.assertTrue(picture["equal"])

    def test_a_recording_opens_in_numpy_and_needs_no_device(self) -> None:
        self.record()
        with np.load(self.folder / "gpu.npz") as recording:
            index = json.loads(recording["recording.json"])
            self.assertEqual(recording["State"][17, 4:].tolist(), [17, 17, 0, 1])
            self.assertEqual(recording["picture"][1, 2].tolist(), [10, 51, 0, 255])
        self.assertTrue(
            index["version"] == 1
            and "llvmpipe" in index["device"]
            and "Mesa" in index["driver"]
            and index["best_ms"] > 0
        )
        self.write("moved/renamed.comp", PARTICLES.replace("\n", "\r\n"))
        reordered = "moved/renamed.comp --buffer 2=f32x1 --buffer 1=u8x4x8x4 --buffer 0=f32x32x8"
        self.assertIn(
            "recorded", self.output(f"diff {reordered} --against gpu.npz", VK_DRIVER_FILES="/absent.json")
        )

    def test_a_recording_of_another_job_is_refused(self) -> None:
        self.record()
        np.save(self.folder / "one.npy", np.ones(1, "f4"))
        self.write("other.comp", PARTICLES.replace("0.2", "0.3"))
        for job in (
            f"{JOB} --groups 2",
            JOB.replace("f32x1", "one.npy"),
            JOB.replace("particles.comp", "other.comp"),
        ):
            self.assert_refused(f"diff {job} --against gpu.npz", "another job")

    def test_a_damaged_or_newer_recording_is_refused(self) -> None:
        self.record({"recording.json": lambda text: json.dumps(json.loads(text) | {"version": 2}).encode()})
        self.assert_refused(f"diff {JOB} --against gpu.npz", "version 2")
        self.record()
        whole = (self.folder / "gpu.npz").read_bytes()
        for damaged in whole[:-30], whole[:300] + b"\xff" + whole[301:]:
            self.write("gpu.npz", damaged)
            self.assert_refused(f"diff {JOB} --against gpu.npz", "damaged")

    def test_planted_differences_are_named_and_drawn(self) -> None:
        self.record(
            {
                "State.npy": self.planting({(17, 5): 17.5, (3, 7): 1 + 2**-23}),
                "picture.npy": self.planting({(2, 5, 1): 53, (0, 0, 3): 254}),
            }
        )
        text = self.output(f"diff {JOB} --against gpu.npz", status=1)
        self.assertIn(
            "State: 1 difference; the largest is 0.5, at particles[17].vel.y; 1 more within the tolerance",
            text,
        )
        self.assertRegex(text, r"particles\[17\].vel.y +17 +17.5 +0.5 +0.0286 +262144\n")
        self.assertRegex(text, r"picture\(5, 2\).g +0.2 +0.2078431\d +0.00784 +0.0377 +2\n")
        drawn = np.asarray(Image.open(self.folder / "picture.diff.png"))
        self.assertEqual(np.argwhere(drawn[..., 0] != drawn[..., 2]).tolist(), [[0, 0], [2, 5]])
        self.assertEqual(drawn[2, 5].tolist(), [255, 0, 0])
        self.output(f"diff {JOB} --against gpu.npz --abs 0.5")

    def test_bench_puts_times_beside_a_verdict(self) -> None:
        text = self.output(f"bench {JOB} --runs 3 --device lanewise --device {LAVAPIPE}")
        self.assertRegex(
            text,
            r"(?s)compile.*transfers.*best.*median.*spread.*ratio +1 .*Lanewise and llvmpipe.* agree",
        )
        self.record({"State.npy": self.planting({(0, 4): 9})})
        self.assertIn(
            "DIFFER", self.output(f"bench {JOB} --runs 3 --device lanewise --device gpu.npz", status=1)
        )
        race = self.report(f"bench {JOB} --runs 3 --device lanewise --device gpu.npz", status=1)
        ours, theirs = race["devices"]
        self.assertFalse(race["agree"])
        self.assertAlmostEqual(theirs["ratio"] * ours["median_ms"] / theirs["median_ms"], 1, places=2)


class FileTest(ProgramTest):
    def compare(self, a: NDArray[Any], b: NDArray[Any], flags: str = "", status: int = 1) -> Any:
        np.save(self.folder / "a.npy", a)
        np.save(self.folder / "b.npy", b)
        return self.report(f"diff a.npy b.npy {flags}", status=status)["outputs"][0]

    def test_the_rules_for_floats(self) -> None:
        for dtype in "f2", "f4", "f8":
            info = np.finfo(dtype)
            tiny, eps, most = float(info.smallest_subnormal), float(info.eps), float(info.max)
            for x, y, flags, agree in [
                (1, 1 + 4 * eps, "", True),
                (1, 1 + 5 * eps, "", False),
                (1, 1 + eps, "--ulp 0", False),
                (-tiny, tiny, "--ulp 2", True),
                (-tiny, tiny, "--ulp 1", False),
                (0.0, -0.0, "--ulp 0", True),
                (np.nan, -np.nan, "--ulp 0", True),
                (np.nan, 1, "--abs 1e30", False),
                (np.inf, np.inf, "", True),
                (np.inf, most, "--ulp 9 --rel 1", False),
                (np.inf, -np.inf, "--rel 9", False),
                (1, 1.25, "--abs 0.25", True),
                (1, 1 + eps, "--abs 0", False),
                (1, 1.25, "--abs 0.24", False),
                (8, 6, "--rel 0.25", True),
                (6, 8, "--rel 0.25", True),
                (8, 6, "--rel 0.24", False),
            ]:
                with self.subTest(dtype=dtype, x=x, y=y, flags=flags):
                    found = self.compare(
                        np.full(40, x, dtype), np.full(40, y, dtype), flags, status=int(not agree)
                    )
                    self.assertEqual(found["differences"], 0 if agree else 40)

    def test_integers_must_match_exactly(self) -> None:
        found = self.compare(
            np.array([[2**63 + 1, 5]], "u8"), np.array([[2**63, 5]], "u8"), "--abs 9 --ulp 9"
        )
        self.assertEqual(
            [found["largest"][key] for key in ("element", "a", "b", "abs")], ["[0, 0]", 2**63 + 1, 2**63, 1]
        )

    def test_large_arrays_agree_with_numpy_and_get_a_short_report(self) -> None:
        random = np.random.default_rng(2)
        for dtype in "f4", "i1", "i4", "u2":
            a = random.integers(-100, 100, 10_000_003 // np.dtype(dtype).itemsize).astype(dtype)
            b = a.copy()
            b[random.integers(0, len(a), 50_000)] += 1
            b[-12345] = a[-12345] + 20
            found = self.compare(a, b)
            gaps = np.abs(a.astype("f8") - b)
            self.assertEqual(found["differences"], np.count_nonzero(gaps))
            self.assertEqual(
                [row["element"] for row in found["first"]], [f"[{i}]" for i in np.flatnonzero(gaps)[:10]]
            )
            self.assertEqual(
                (found["largest"]["element"], found["largest"]["abs"]), (f"[{gaps.argmax()}]", gaps.max())
            )
            self.assertEqual(self.output("diff a.npy b.npy", status=1).count("\n"), 13)

    def test_other_lengths_types_and_shapes_are_differences(self) -> None:
        zeros = np.zeros((2, 3), "f4")
        for other, cause in (zeros[:1], "lengths"), (zeros.astype("i4"), "types"), (zeros.T, "shapes"):
            self.assertIn(cause, self.compare(zeros, other)["mismatch"])

    def test_raw_files(self) -> None:
        self.write("a.bin", b"abc\0")
        self.write("b.bin", b"aXc\0\n")
        self.write("empty.bin", b"")
        rows = [line.split() for line in self.output("diff a.bin b.bin", status=1).splitlines()]
        self.assertEqual(
            rows[2:],
            [
                ["Offset", *["Hex", "Dec", "ASCII"] * 2],
                ["0x0001", "62", "98", "b", "58", "88", "X"],
                ["0x0004", "--", "--", "--", "0a", "10", "."],
            ],
        )
        self.assertEqual(
            self.report("diff a.bin b.bin --type u16", status=1)["outputs"][0]["largest"]["abs"], 2560
        )
        self.assertIn("identical", self.output("diff a.bin a.bin"))
        self.output("diff empty.bin empty.bin")
        self.output("diff empty.bin a.bin", status=1)
        self.assert_refused("diff a.bin absent.bin", "absent.bin")
        self.assert_refused("diff a.bin", "two files")
        self.assert_refused("diff a.bin b.bin --abs nan", "--abs")

    def test_pictures(self) -> None:
        pixels = np.zeros((2, 3, 3), "u1")
        Image.fromarray(pixels).save(self.folder / "a.png")
        pixels[1, 2, 0] = 9
        Image.fromarray(pixels).save(self.folder / "b.png")
        (self.folder / "seen").mkdir()
        (found,) = self.report("diff a.png b.png --pictures seen", status=1)["outputs"]
        self.assertEqual((found["largest"]["element"], found["largest"]["ulp"]), ("a.png(2, 1).r", 9))
        self.assertEqual(Image.open(self.folder / found["picture"]).getpixel((2, 1)), (255, 0, 0))


if __name__ == "__main__":
    unittest.main()
