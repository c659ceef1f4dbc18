"""A shader with flags: inputs, outputs, refusals, and stopping."""

import signal
import struct
import subprocess
import time
import unittest

import numpy as np
from program import LANEWISE, LAVAPIPE, SAXPY, ProgramTest, glsl

JOB = "run saxpy.comp --groups 2 --push 10,2.5 --buffer x=x.npy"
EXPECTED = [2.5 * i for i in range(10)] + [0, 0]
ENDLESS = glsl("layout(binding = 0) volatile buffer B { uint flag; };", "while (flag == 0) {}")
TWO_ENTRIES = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %first "first"
OpEntryPoint GLCompute %second "second"
OpExecutionMode %first LocalSize 1 1 1
OpExecutionMode %second LocalSize 2 3 4
%void = OpTypeVoid
%type = OpTypeFunction %void
%first = OpFunction %void None %type
%1 = OpLabel
OpReturn
OpFunctionEnd
%second = OpFunction %void None %type
%2 = OpLabel
OpReturn
OpFunctionEnd
"""


class RunTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("saxpy.comp", SAXPY)
        np.save(self.folder / "x.npy", np.arange(12, dtype="f4"))

    def test_a_binding_goes_by_its_number_or_any_of_its_names(self) -> None:
        for name in "1.2", "y", "Y", "values":
            self.assertEqual(self.numbers(f"{JOB} --buffer {name}=f32x12 --print {name}"), EXPECTED)

    def test_outputs_keep_the_type_and_shape_of_their_source(self) -> None:
        self.output(f"{JOB} --buffer y=f32x3x4 --save y=y.npy --save y=y.bin")
        np.testing.assert_array_equal(
            np.load(self.folder / "y.npy"), np.array(EXPECTED, "f4").reshape(3, 4), strict=True
        )
        self.assertEqual((self.folder / "y.bin").read_bytes(), struct.pack("12f", *EXPECTED))

    def test_raw_files_take_the_shaders_types(self) -> None:
        self.write("push.bin", struct.pack("If", 2, -1))
        self.write("y.bin", struct.pack("3f", 0.1, 100, 1e-7))
        self.assertEqual(
            self.output("run saxpy.comp --push push.bin --buffer 0=x.npy --buffer y=y.bin --print y"),
            "0.1 99 1e-07\n",
        )

    def test_push_values_follow_the_layout(self) -> None:
        members = "int a; vec3 b; layout(row_major) mat2 m; double d;"
        self.write(
            "push.comp",
            glsl(
                f"layout(push_constant) uniform P {{ {members} }};\n"
                f"layout(binding = 0) buffer O {{ float o[]; }};",
                "o[0] = a; o[1] = b.z; o[2] = m[0][1]; o[3] = m[1][0]; o[4] = float(d);",
            ),
        )
        self.assertEqual(
            self.numbers("run push.comp --push -1,2,3,4,5,6,7,8,0.5 --buffer 0=f32x5 --print 0"),
            [-1, 4, 6, 7, 0.5],
        )

    def test_an_array_of_another_type_gets_a_warning(self) -> None:
        self.write("words.comp", glsl("layout(binding = 0) buffer X { uint x[]; };", "x[0]++;"))
        for job, suspect, fitting in [
            ("saxpy.comp --push 1,1 --buffer y=f32x1", ["f8", "i8", "i4", "f2"], ["f4", "u1"]),
            ("words.comp", ["i8", "f8"], ["u4", "i4", "f4", "f2", "u1"]),
        ]:
            for dtype in suspect + fitting:
                np.save(self.folder / "x.npy", np.zeros(8, dtype))
                notes = self.run_program(f"run {job} --buffer x=x.npy").stderr
                self.assertEqual("not converted" in notes, dtype in suspect, f"{job}: {dtype}")

    def test_missing_push_constants_get_a_warning_where_they_matter(self) -> None:
        self.assertIn(
            "no --push", self.run_program("run saxpy.comp --buffer x=x.npy --buffer y=f32x1").stderr
        )
        self.assertEqual(self.run_program("info saxpy.comp").stderr, "")

    def test_push_values_for_an_unused_block_are_no_error(self) -> None:
        self.write("unused.comp", glsl("layout(push_constant) uniform P { uint n; };", ""))
        self.output("run unused.comp --push 5")

    def test_mixed_members_are_printed_by_name(self) -> None:
        self.write(
            "mixed.comp",
            glsl(
                "struct P { int id; vec2 at; };\nlayout(binding = 0) buffer O { P p[]; };",
                "p[0] = P(-3, vec2(0.5, 2));",
            ),
        )
        self.write("zeros.bin", bytes(16))
        self.assertEqual(
            self.output("run mixed.comp --buffer 0=zeros.bin --print 0"),
            "p[0].id = -3\np[0].at.x = 0.5\np[0].at.y = 2\n",
        )

    def test_specialization_by_id_or_name(self) -> None:
        self.write(
            "spec.comp",
            glsl(
                "layout(constant_id = 3) const float SCALE = 1;\n"
                "layout(constant_id = 4) const bool FLIP = false;\n"
                "layout(binding = 0) buffer O { float o[]; };",
                "o[gl_LocalInvocationIndex] = FLIP ? -SCALE : SCALE;",
                "local_size_x_id = 0",
            ),
        )
        for device in "lanewise", LAVAPIPE:
            command = "run spec.comp --spec 0=2 --spec SCALE=1.5 --spec 4=true --buffer 0=f32x3 --print 0"
            self.assertEqual(self.numbers(command, f"--device {device}"), [-1.5, -1.5, 0])

    def test_specialization_can_rescue_a_module_whose_defaults_are_too_large(self) -> None:
        declarations = "layout(constant_id = 0) const uint N = 1 << 20;\nshared uint tile[N];"
        self.write("large.comp", glsl(declarations, "tile[gl_LocalInvocationIndex] = 1;"))
        self.assert_refused("run large.comp", "past the limit")
        self.assertIn("16 bytes", self.output("info large.comp --spec 0=4"))

    def test_the_timeout_holds_through_the_driver(self) -> None:
        self.write("endless.comp", ENDLESS)
        self.run_program(
            "run endless.comp --buffer 0=u32x1 --timeout 0.05 --device",
            LANEWISE.parent / "lanewise_icd.json",
            status=1,
        )

    def test_descriptor_arrays_and_addresses(self) -> None:
        self.write(
            "address.comp",
            glsl(
                "#extension GL_EXT_buffer_reference : require\n"
                "layout(buffer_reference) buffer Floats { float f[]; };\n"
                "layout(push_constant) uniform P { Floats target; };\n"
                "layout(binding = 0) buffer I { float v[]; } parts[2];",
                "target.f[1] = parts[0].v[3] - parts[1].v[3];",
            ),
        )
        for device in "lanewise", LAVAPIPE:
            command = (
                "run address.comp --buffer parts=x.npy --buffer parts=f32x4 --buffer out=f32x2 --push @out"
            )
            self.assertEqual(self.numbers(command, f"--print out --device {device}"), [0, 3])

    def test_the_subgroup_size_reaches_the_shader(self) -> None:
        self.write(
            "size.comp",
            glsl(
                "#extension GL_KHR_shader_subgroup_basic : require\n"
                "layout(binding = 0) buffer O { uint o; };",
                "o = gl_SubgroupSize;",
            ),
        )
        for flags, size in ("", 32), ("--subgroup-size 4", 4), ("--subgroup-size=64 --plain --threads 1", 64):
            self.assertEqual(self.numbers(f"run size.comp --buffer 0=u32x1 --print 0 {flags}"), [size])

    def test_hlsl(self) -> None:
        self.write(
            "fill.hlsl",
            "RWStructuredBuffer<uint> o;\n[numthreads(4, 1, 1)]\n"
            "void fill(uint3 id : SV_DispatchThreadID) { o[id.x] = id.x * 3; }",
        )
        self.assertEqual(self.numbers("run fill.hlsl --entry fill --buffer o=u32x4 --print o"), [0, 3, 6, 9])

    def test_several_entry_points_need_a_choice(self) -> None:
        self.write("two.spvasm", TWO_ENTRIES)
        self.assert_refused("run two.spvasm", "--entry: first second")
        self.assert_refused("run two.spvasm --entry third", "third")
        self.output("run two.spvasm --entry second")
        self.assertRegex(self.output("info two.spvasm"), r"(?s)first, second.*1 x 1 x 1.*2 x 3 x 4")

    def test_bad_input_is_refused_with_its_cause(self) -> None:
        self.write("broken.comp", glsl("", "int x = nothing;"))
        self.write("broken.spvasm", "OpCapability Shader\nOpNonsense\n")
        self.write("y.csv", "1,2,3,4\n")
        np.savez(self.folder / "y.npz", y=np.zeros(4))
        self.write("short.spv", struct.pack("I", 0x07230203) + b"\0\1")
        for command, cause in [
            (JOB, "set 1, binding 2 (y, a storage buffer) is missing"),
            (f"{JOB} --buffer z=f32x1", "no binding 'z'; it has 0.0 X, 1.2 y"),
            (f"{JOB} --buffer x=f32x1", "already given"),
            (f"{JOB} --buffer y=absent.bin", "absent.bin: No such file"),
            (f"{JOB} --buffer y=float32x4", "nor zeros such as f32x1024"),
            (f"{JOB} --buffer y=y.csv", "y.csv: an array must be"),
            ("diff y.npz y.npz", "y.npz: an array must be"),
            (f"{JOB} --groups 4 4", "unexpected '4' after the shader"),
            (f"{JOB} --buffer y=f32x99999999999999", "do not fit in memory"),
            (f"{JOB} --buffer y=f32x4 --save z=out.bin", "no binding 'z'"),
            (f"{JOB} --buffer y=f32x4 --save y=out.png", "f32x4 is no picture"),
            (f"{JOB} --buffer y", "NAME=VALUE"),
            (f"{JOB} --push 1", "factor (f32) has none"),
            (f"{JOB} --push 1,2,3", "'3' is left over"),
            (f"{JOB} --push 1.5,2", "count: '1.5' is not a value of type u32"),
            (f"{JOB} --push 4294967296,2", "not a value of type u32"),
            (f"{JOB} --spec 7=1", "no specialization constant '7'"),
            (f"{JOB} --groups 1,2,3,4", "X[,Y[,Z]]"),
            (f"{JOB} --groups -1", "not a whole number"),
            (f"{JOB} --subgroup-size 12", "power of two"),
            (f"{JOB} --colour", "no flag --colour"),
            (f"{JOB} --threads", "needs a value"),
            (f"{JOB} --device {self.folder}/absent.json", "No such file"),
            ("run broken.comp", "broken.comp:5: error: 'nothing'"),
            ("run /dev/null", "#version"),
            ("run broken.spvasm", "broken.spvasm:2:"),
            ("run short.spv", "not a whole number of SPIR-V words"),
            ("run", "usage"),
            ("walk", "no command 'walk'"),
        ]:
            with self.subTest(command):
                self.assert_refused(command, cause)

    def test_a_failed_run_leaves_files_alone(self) -> None:
        self.write("endless.comp", ENDLESS)
        kept = self.write("kept.bin", "precious")
        self.run_program("run endless.comp --buffer 0=u32x1 --timeout 0.05 --save 0=kept.bin", status=1)
        for second in "absent/y.bin", "/dev/full":
            self.assert_refused(
                f"{JOB} --buffer y=f32x12 --save y=kept.bin --save y={second}", f"cannot write {second}"
            )
        self.assertEqual(kept.read_text(), "precious")
        self.assertEqual(
            sorted(path.name for path in self.folder.iterdir()),
            ["endless.comp", "kept.bin", "saxpy.comp", "x.npy"],
        )

    def test_saving_keeps_links_and_permissions(self) -> None:
        target = self.write("target.bin", "old")
        target.chmod(0o640)
        (self.folder / "link.bin").symlink_to("target.bin")
        self.output(f"{JOB} --buffer y=f32x12 --save y=link.bin")
        self.assertEqual(target.read_bytes(), struct.pack("12f", *EXPECTED))
        self.assertEqual(target.stat().st_mode & 0o777, 0o640)

    def test_ctrl_c_stops_an_endless_shader(self) -> None:
        self.write("endless.comp", ENDLESS)
        words = [str(LANEWISE), *["run", "endless.comp", "--buffer", "0=u32x1", "--save", "0=out.bin"]]
        with subprocess.Popen(
            words,
            cwd=self.folder,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as running:
            time.sleep(0.5)
            running.send_signal(signal.SIGINT)
            self.addCleanup(running.kill)
            self.assertEqual(running.wait(60), -signal.SIGINT)
        self.assertFalse((self.folder / "out.bin").exists())

    def test_accesses_out_of_bounds_are_mentioned(self) -> None:
        self.assertIn("lanewise check", self.run_program(f"{JOB} --buffer y=f32x4").stderr)
        self.assertEqual(self.run_program(f"{JOB} --buffer y=f32x12").stderr, "")

    def test_info_describes_a_shader(self) -> None:
        text = self.output("info saxpy.comp --gang-width 16")
        for part in (
            "8 x 1 x 1",
            "0.0 X: storage buffer, read",
            "1.2 y: storage buffer, written",
            "+4    f32 factor",
            "Gang width:     16",
            "flat",
        ):
            self.assertIn(part, text)

    def test_info_points_at_a_gather(self) -> None:
        self.write(
            "gather.comp",
            glsl(
                "layout(binding = 0) buffer B { uint v[]; };",
                "uint i = gl_GlobalInvocationID.x;\nv[i] = v[v[i]];",
                "local_size_x = 64",
            ),
        )
        self.assertRegex(self.output("info gather.comp"), r"gather.comp:6: .*gather")

    def test_info_lists_the_devices(self) -> None:
        self.assertRegex(self.output("info", VK_DRIVER_FILES=LAVAPIPE), r"Threads: +\d+(.|\n)*  0  llvmpipe")
        self.assertIn("Vulkan devices: none", self.output("info", VK_DRIVER_FILES="/absent.json"))

    def test_bench_starts_each_run_from_the_same_data(self) -> None:
        # A second run on the first one's result would never end.
        self.write(
            "once.comp",
            glsl(
                "layout(binding = 0) volatile buffer B { uint v[]; };",
                "while (v[2] != floatBitsToUint(2.0)) {}\nv[2] = 0;",
            ),
        )
        (device,) = self.report("bench once.comp --buffer 0=x.npy --runs 7 --timeout 10 --save 0=after.npy")[
            "devices"
        ]
        self.assertEqual(device["runs"], 7)
        self.assertTrue(0 < device["best_ms"] <= device["median_ms"] and device["compile_ms"] > 0)
        self.assertEqual(list(np.load(self.folder / "after.npy")[:4]), [0, 1, 0, 3])

    def test_call(self) -> None:
        self.write(
            "functions.comp",
            glsl(
                "layout(binding = 0) buffer B { vec3 v; };\nvec3 scale(vec3 a, int b) { return a * b; }",
                "v = scale(v, 2);",
            ),
        )
        self.assertEqual(self.output("call functions.comp scale 1,0.5,-2 -3"), "-3,-1.5,6\n")
        self.assert_refused("call functions.comp scale 1,2,3", "takes 2 arguments, not 1: (vec3<f32>, i32)")
        self.assert_refused("call functions.comp scale 1,2 3", "argument 1: too few values")
        self.assert_refused("call functions.comp absent", "absent")

    def test_exec_passes_words_and_status_through(self) -> None:
        self.write("show.sh", 'printf "%s\\n" "$VK_DRIVER_FILES" "$LANEWISE_CHECK" "$@"; exit 7')
        lines = self.output("exec --check sh show.sh --help $HOME", status=7).splitlines()
        self.assertEqual(lines, [str(LANEWISE.parent / "lanewise_icd.json"), "1", "--help", "$HOME"])
        self.assertRegex(self.output("exec", LANEWISE, "info"), r"devices:\n  0  Lanewise[^\n]*\n$")
        self.assert_refused("exec ./absent", "cannot run ./absent")


if __name__ == "__main__":
    unittest.main()
