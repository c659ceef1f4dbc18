"""Lanewise against what a GPU gave. docs/comparing.md says why each tolerance is within Vulkan's rules.

To record a job again:   lanewise diff JOB.amber --record JOB.npz --device DEVICE
"""

import platform
import unittest

from program import ROOT, ProgramTest

JOBS = ROOT / "tests/recordings/data"
EXACT = "--ulp 0"
TOLERANCES = {
    "atomics": EXACT,
    "barriers": EXACT,
    "floats": EXACT,
    "integers": EXACT,
    "nearest": EXACT,
    "subgroups": EXACT,
    "stores": "--ulp 1",
    "exponential": "--ulp 8",
    "inverses": "--ulp 32",
    "trigonometry": "--abs 1e-6",
    "linear": "--abs 0.004",
}


class RecordingsTest(ProgramTest):
    def test_every_job_agrees_with_its_recording(self) -> None:
        self.assertEqual(sorted(TOLERANCES), sorted(job.stem for job in JOBS.glob("*.amber")))
        for name, tolerance in TOLERANCES.items():
            for mode, cpu in ("", ""), ("--plain", ""), ("--gang-width 8", "x86-64-v2"):
                if cpu and platform.machine() != "x86_64":
                    continue
                with self.subTest(job=name, mode=mode, cpu=cpu):
                    job = JOBS / f"{name}.amber"
                    text = self.output(
                        "diff", job, "--against", job.with_suffix(".npz"), tolerance, mode, LANEWISE_CPU=cpu
                    )
                    self.assertRegex(text, "NVIDIA.*, recorded")


if __name__ == "__main__":
    unittest.main()
