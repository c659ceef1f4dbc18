"""`lanewise check`, `trace` and `dump`, aborts and perf maps, as a user meets them."""

import json
import os
import re
import struct
import subprocess
import tempfile
import unittest
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

LANEWISE = Path(os.environ.get("LANEWISE_BUILD", "build")).resolve() / "lanewise"
FIXTURES = Path("tests/fixtures").resolve()
REVERSE = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint tile[64];
void main() {
    uint i = gl_LocalInvocationID.x;
    tile[i] = data[i] + i;
    barrier();
    for (uint k = 0; k < 1 + data[i]; k++) data[i] = tile[63 - i] >> 8;
}
"""
IMAGE = """#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, r32f) uniform image2D picture;
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID);
    imageStore(picture, PLACE, vec4(1));
}
"""
REPEATED = """#!amber
SHADER compute shader GLSL
SOURCEEND
BUFFER data DATA_TYPE uint32 SIZE 64 FILL 0
PIPELINE compute pipeline
  ATTACH shader
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
REPEAT 3
  RUN pipeline 1 1 1
END
"""


class Page(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.ids: list[str] = []
        self.links: list[str] = []
        self.text = ""
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.add(tag)
        self.ids += [str(value) for name, value in attrs if name == "id"]
        self.links += [str(value)[1:] for name, value in attrs if name == "href"]

    def handle_data(self, data: str) -> None:
        self.text += data


class Commands(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "good.comp").write_text(REVERSE)
        (self.folder / "racy.comp").write_text(REVERSE.replace("barrier();", ""))

    def lanewise(self, *args: str | Path, status: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run([LANEWISE, *args], cwd=self.folder, capture_output=True, text=True, timeout=120)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def fixture(self, command: str, name: str, index: int, status: int, *args: str) -> tuple[str, str, Any]:
        (self.folder / "index.bin").write_bytes(struct.pack("<I", index))
        buffers = ["--buffer", "0=index.bin", "--buffer", "1=u32x4", "--save", "1=out.bin"]
        done = self.lanewise(command, FIXTURES / f"{name}.spv", *buffers, *args, status=status)
        out = self.folder / "out.bin"
        return done.stdout, done.stderr, struct.unpack("<4I", out.read_bytes()) if out.exists() else None

    def test_a_store_two_calls_deep_has_three_frames(self) -> None:
        glsl = [
            (name, "oob_glsl.comp", line, None, None)
            for name, line in (("inner", 7), ("outer", 11), ("main", 17))
        ]
        rust = [
            ("oob::inner", "src/oob.rs", 3, 14, 49),
            ("oob::outer", "src/oob.rs", 7, 5, 24),
            ("oob::main_cs", "src/oob.rs", 13, 5, 34),
        ]
        for name, frames in (("oob_glsl_inlined", glsl), ("oob_glsl_calls", glsl), ("oob_rust", rust)):
            with self.subTest(name):
                stdout, _, out = self.fixture("check", name, 3, 0, "--json")
                self.assertEqual((json.loads(stdout)["findings"], out), ([], (1, 2, 0, 7)))

                stdout, _, out = self.fixture("check", name, 4, 1, "--json")
                (found,) = json.loads(stdout)["findings"]
                self.assertEqual(out, (1, 2, 0, 0))
                facts = [found[key] for key in ("kind", "set", "binding", "offset", "size", "count")]
                self.assertEqual(facts, ["out-of-bounds", 0, 1, 16, 4, 1])
                keys = ("function", "file", "line", "column", "end_column")
                self.assertEqual(
                    [tuple(frame[key] for key in keys) for frame in found["event"]["frames"]], frames
                )

    def test_a_panic_shows_its_message_and_backtrace(self) -> None:
        _, stderr, _ = self.fixture("run", "oob_rust", 100, 1)
        self.assertIn("shader panic: index 100 is absurd\n", stderr)
        self.assertEqual(re.findall(r"src/oob.rs:(\d+:\d+)", stderr), ["2:5", "7:5", "13:5"])
        self.assertIn("|     " + "^" * 49 + " invocation (0, 0, 0)", stderr)

    def test_run_points_to_check(self) -> None:
        self.assertEqual(self.fixture("run", "oob_rust", 3, 0)[1], "")
        self.assertRegex(self.fixture("run", "oob_rust", 4, 0)[1], r"\A.*out of bounds.*lanewise check.*\n\Z")

    def test_check_shows_the_source_of_both_accesses(self) -> None:
        self.assertEqual(self.lanewise("check", "good.comp", "--buffer", "0=u32x64").stderr, "no findings\n")
        stderr = self.lanewise("check", "racy.comp", "--buffer", "0=u32x64", status=1).stderr
        self.assertRegex(stderr, r"(?s)data race.*racy.comp:\d.*note: nothing orders it.*racy.comp:\d")
        self.assertIn(" 7 |     tile[i] = data[i] + i;\n", stderr)

    def test_only_the_cases_that_break_a_rule_on_purpose_have_findings(self) -> None:
        verdicts = self.lanewise("check", FIXTURES.parent / "cases", status=1).stdout
        failed = re.findall(r"^FAIL .*/(\w+)\.amber\n.*\d findings?$", verdicts, re.M)
        self.assertEqual(failed, ["barrier_early_return", "index_wrap", "oob_load_store"])
        self.assertEqual(verdicts.count("FAIL"), len(failed))

    def test_images_are_checked(self) -> None:
        for place, size, says in (
            ("at", "8x8", "no findings"),
            ("at", "8x7", "store of a texel outside `picture` (set 0, binding 0)"),
            ("at / 2", "8x8", "data race"),
        ):
            (self.folder / "image.comp").write_text(IMAGE.replace("PLACE", place))
            status = int(says != "no findings")
            done = self.lanewise("check", "image.comp", "--buffer", f"0=f32x{size}", status=status)
            self.assertIn(says, done.stderr)

    def test_exec_checks_a_vulkan_program_and_says_each_finding_once(self) -> None:
        run = ["run", "racy.amber", "--device", str(LANEWISE.parent / "lanewise_icd.json")]
        (self.folder / "racy.amber").write_text(REPEATED.replace("SOURCE", REVERSE.replace("barrier();", "")))
        self.assertNotIn("data race", self.lanewise("exec", LANEWISE, *run).stderr)
        self.assertEqual(self.lanewise("exec", "--check", LANEWISE, *run).stderr.count("data race"), 1)

    def test_trace_numbers_instructions_as_dump_does(self) -> None:
        lines = self.lanewise(
            "trace", "good.comp", "--buffer", "0=u32x64", "--invocation", "37"
        ).stdout.splitlines()
        dump = self.lanewise("dump", "good.comp", "--plain", "--stage", "read").stdout
        self.assertTrue(any(re.search(r"isub 63, (%\d+)  ; \1=37 => 26$", line) for line in lines), lines)
        for line in lines:
            self.assertIn("subgroup 1 mask 0xffffffff", line)
            self.assertIn(line.split("  ")[1], dump)
        self.lanewise("trace", "good.comp", "--buffer", "0=u32x64", "--group", "5", status=2)

    def test_dump_runs_the_chosen_passes(self) -> None:
        def stages(*args: str) -> list[str]:
            return re.findall(r"^; ---- (\S+)", self.lanewise("dump", "good.comp", *args).stdout, re.M)

        self.assertLessEqual({"read", "dead", "hoist", "shapes", "llvm", "assembly"}, set(stages()))
        self.assertEqual({"dead", "hoist"} & set(stages("--passes", "dead")), {"dead"})
        self.assertIn("hoist", self.lanewise("dump", "good.comp", "--passes", "nonsense", status=2).stderr)
        self.assertIn("assembly", self.lanewise("dump", "good.comp", "--stage", "nonsense", status=2).stderr)

    def test_the_page_links_every_use_and_keeps_names_as_text(self) -> None:
        name = "<img src=x>&amp;'.comp"
        (self.folder / name).write_text(REVERSE)
        self.lanewise("dump", name, "--html", "page.html", "--text", "stages.txt")
        page = Page((self.folder / "page.html").read_text())
        self.assertNotIn("img", page.tags)
        self.assertIn(name, page.text)
        for stage in re.split(r"^; ---- .*\n", (self.folder / "stages.txt").read_text(), flags=re.M):
            self.assertIn(stage.strip(), page.text)
        self.assertGreater(len(page.links), 100)
        self.assertEqual(len(page.ids), len(set(page.ids)))
        self.assertEqual(set(page.links) - set(page.ids), set())

    def test_perf_gets_a_map_only_when_asked(self) -> None:
        for wanted in (False, True):
            command = [str(LANEWISE), "run", "good.comp", "--buffer", "0=u32x64"]
            with subprocess.Popen(
                command, cwd=self.folder, env=os.environ | {"LANEWISE_PERF": str(int(wanted))}
            ) as run:
                self.assertEqual(run.wait(), 0)
            perf_map = Path(f"/tmp/perf-{run.pid}.map")
            self.assertEqual(perf_map.exists(), wanted)
        self.addCleanup(perf_map.unlink)
        self.assertRegex(perf_map.read_text(), r"\A[0-9a-f]+ [0-9a-f]+ lanewise:main:[0-9a-f]{8}\n\Z")


if __name__ == "__main__":
    unittest.main()
