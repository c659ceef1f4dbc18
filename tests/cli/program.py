"""Runs the lanewise program as a user would, in a folder of the test's own."""

import json
import os
import platform
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LANEWISE_BUILD", ROOT / "build")).resolve()
LANEWISE = BUILD / "lanewise"
LAVAPIPE = f"/usr/share/vulkan/icd.d/lvp_icd.{platform.machine()}.json"

SAXPY = """#version 450
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(set = 1, binding = 2) buffer Y { float values[]; } y;
layout(push_constant) uniform Push { uint count; float factor; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < count)
        y.values[i] += factor * x[i];
}
"""


def glsl(declarations: str, body: str, size: str = "local_size_x = 1") -> str:
    return f"#version 450\n{declarations}\nlayout({size}) in;\nvoid main() {{\n{body}\n}}\n"


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run_program(
        self, *words: str | Path, status: int = 0, **variables: str
    ) -> subprocess.CompletedProcess[str]:
        """Each string may hold several words."""
        split = [part for word in words for part in (word.split() if isinstance(word, str) else [str(word)])]
        done = subprocess.run(
            [LANEWISE, *split],
            cwd=self.folder,
            env=os.environ | variables,
            capture_output=True,
            text=True,
            timeout=120,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def output(self, *words: str | Path, status: int = 0, **variables: str) -> str:
        return self.run_program(*words, status=status, **variables).stdout

    def numbers(self, *words: str | Path) -> list[float]:
        return [float(word) for word in self.output(*words).split()]

    def report(self, *words: str | Path, status: int = 0) -> Any:
        return json.loads(self.output(*words, "--json", status=status))

    def assert_refused(self, command: str, cause: str) -> None:
        done = self.run_program(command, status=2)
        self.assertIn(cause, done.stdout + done.stderr)
