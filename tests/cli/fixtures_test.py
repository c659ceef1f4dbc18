"""The modules of tests/fixtures: arithmetic, function variants and summation."""

import platform
import unittest

from program import ROOT, ProgramTest

FIXTURES = ROOT / "tests/fixtures"
MODES = ["", "--plain", "--gang-width 4", "--gang-width 64 --threads 1"]


class FixturesTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "in").symlink_to(FIXTURES)

    def assert_gives(self, job: str, expected: str) -> None:
        for mode in MODES:
            with self.subTest(job=job, mode=mode):
                self.output(f"run in/{job} --save 1=out.bin {mode}")
                self.assertEqual(
                    (self.folder / "out.bin").read_bytes(), (FIXTURES / "data" / expected).read_bytes()
                )

    def test_checked_and_saturating_arithmetic(self) -> None:
        for name in "checked32", "checked64", "saturating32", "saturating64":
            size = (FIXTURES / f"data/{name}.expected.bin").stat().st_size
            self.assert_gives(
                f"{name}.spv --groups 4 --buffer 0=in/data/edges{name[-2:]}.bin --buffer 1=u8x{size}",
                f"{name}.expected.bin",
            )

    def test_summation(self) -> None:
        for name in "sum_while", "sum_for":
            self.assert_gives(
                f"{name}.spv --groups 2 --buffer 0=in/data/sum_counts.bin --buffer 1=in/data/sum_acc.bin",
                "sum.expected.bin",
            )

    @unittest.skipUnless(platform.machine() == "x86_64", "the variants are those of x86-64")
    def test_function_variants(self) -> None:
        for cpu, chosen, linked in ("x86-64-v2", 200, 100), ("x86-64-v3", 300, 300), ("x86-64-v4", 400, 300):
            if cpu not in self.output("info", LANEWISE_CPU=cpu, VK_DRIVER_FILES="/absent.json"):
                continue  # this machine lacks the level
            for job, expected in [
                ("variants.spv --entry main", [chosen, 1, 0]),
                ("variants.spv --entry main --spec 0=true", [100]),
                ("variants.spv --entry which", [256]),
                ("variants_linked.spv", [linked]),
                ("variants_helper.spv", [200]),
            ]:
                with self.subTest(cpu=cpu, job=job):
                    words = self.output(f"run in/{job} --buffer 0=u32x4 --print 0", LANEWISE_CPU=cpu).split()
                    self.assertEqual([int(word) for word in words[: len(expected)]], expected)
        self.assertIn("4 x 1 x 1", self.output("info in/variants.spv --entry which"))
        self.assertIn("Variants:", self.output("info in/variants.spv --entry main"))
        self.assert_refused("run in/variants.spv --entry gpu_only --buffer 0=u32x4", "gpu_only")


if __name__ == "__main__":
    unittest.main()
