"""The examples, the commands in the docs, and the help."""

import os
import re
import subprocess
import unittest
from pathlib import Path

import numpy as np
from PIL import Image
from program import BUILD, LAVAPIPE, ROOT, ProgramTest


class ExamplesTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        for name in "examples", "tests":
            (self.folder / name).symlink_to(ROOT / name)

    def launch(self, *words: str | Path) -> str:
        variables = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}", "VK_DRIVER_FILES": LAVAPIPE}
        done = subprocess.run(words, cwd=self.folder, env=variables, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, f"{words}\n{done.stdout}{done.stderr}")
        return done.stdout

    def run_opening_comment(self, name: str, flags: str = "") -> str:
        (command,) = re.findall(r"^// +lanewise (.*)", (ROOT / "examples" / name).read_text(), re.MULTILINE)
        return self.output(command.replace(name, f"examples/{name}"), flags)

    def test_image(self) -> None:
        self.run_opening_comment("image.comp")
        picture = np.asarray(Image.open(self.folder / "julia.png"))
        self.assertEqual(picture.shape, (1080, 1920, 4))
        self.assertTrue((picture[..., 3] == 255).all())
        self.assertGreater(len(np.unique(picture[540], axis=0)), 200)
        np.testing.assert_array_equal(picture, picture[::-1, ::-1])  # z and -z have the same square

    def test_reduction(self) -> None:
        numbers = np.random.default_rng(1).integers(0, 1000, 100_003, "u4")
        np.save(self.folder / "numbers.npy", numbers)
        self.assertEqual(int(self.run_opening_comment("reduce.comp")), numbers.sum())

    def test_matrix_product(self) -> None:
        a, b = np.random.default_rng(1).integers(-9, 9, (2, 512, 512)).astype("f4")
        np.save(self.folder / "a.npy", a)
        np.save(self.folder / "b.npy", b)
        self.run_opening_comment("matmul.comp", "--runs 1 --save c=c.npy")
        np.testing.assert_array_equal(np.load(self.folder / "c.npy"), a @ b)

    def test_function(self) -> None:
        self.assertAlmostEqual(
            float(self.run_opening_comment("color.comp")), 0.2126 + 0.7152 / 2 + 0.0722 / 4, places=6
        )

    def test_programs(self) -> None:
        built = BUILD / "examples"
        self.assertEqual(self.launch(built / "embed"), "2.5 5 7.5 10\n")
        self.assertEqual(self.launch(built / "host_function", built / "host_function.spv"), "1 2 3 -4\n")
        self.assertRegex(
            self.launch(built / "fallback", BUILD / "lanewise_icd.json"),
            r"^running on Lanewise.*\n2.5 5 7.5 10\n$",
        )

    def test_ci_job(self) -> None:
        self.assertRegex(
            self.launch(ROOT / "examples/ci/check.sh"), r"NVIDIA.*recorded.*\nc: (equal|identical)"
        )

    def test_commands_in_the_docs(self) -> None:
        for page in "command.md", "comparing.md":
            blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
            self.assertTrue(blocks)
            for block in blocks:
                self.launch("sh", "-ec", block)

    def test_every_command_has_an_example_and_every_flag_is_in_the_manual(self) -> None:
        manual = (ROOT / "cli/lanewise.1").read_text().replace("\\-", "-")
        commands = re.findall(r"^  (\w+) ", self.output("--help"), re.MULTILINE)
        self.assertIn("run", commands)
        for command in commands:
            text = self.output(command, "--help")
            self.assertIn(f"Example:\n  lanewise {command} ", text)
            self.assertIn(f".BI {command} ", manual)
            for flag in re.findall(r"^  (--\S+)", text, re.MULTILINE):
                self.assertRegex(manual, rf"{flag}(?![\w-])")

    def test_every_environment_variable_is_listed(self) -> None:
        sources = [
            path
            for folder in ("runtime", "vulkan", "cli", "codegen", "frontend")
            for path in (ROOT / folder).rglob("*.c")
        ]
        read = {name for path in sources for name in re.findall(r'"(LANEWISE_[A-Z_]+)"', path.read_text())}
        listed = re.findall(r"^\| `(LANEWISE_[A-Z_]+)", (ROOT / "docs/command.md").read_text(), re.MULTILINE)
        self.assertEqual(sorted(listed), sorted(read))


if __name__ == "__main__":
    unittest.main()
