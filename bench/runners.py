"""The things that can run a kernel: its C twin, and Vulkan drivers."""

import ctypes
import importlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from job import Array, Job

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("LANEWISE_BUILD", HERE.parent / "build"))
NATIVE_FLAGS = ["-O3", "-ffast-math", "-fopenmp", "-fPIC", f"-I{HERE.parent}"]


class RunFailed(Exception):
    pass


@dataclass
class Bench:
    """What every measurement needs."""

    work: Path
    seconds: float

    def progress(self, text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)
        elif text:
            print(text, file=sys.stderr, flush=True)

    def compile(self, shader: Path) -> Path:
        module = self.work / f"{shader.stem}.spv"
        subprocess.run(
            ["glslangValidator", "--quiet", "--target-env", "vulkan1.2", shader, "-o", module], check=True
        )
        return module

    def compile_text(self, name: str, glsl: str) -> Path:
        (self.work / f"{name}.comp").write_text(glsl)
        return self.compile(self.work / f"{name}.comp")

    def best_ms(self, run: Callable[[], object]) -> float:
        times: list[float] = []
        deadline = time.perf_counter() + self.seconds
        while len(times) < 2 or time.perf_counter() < deadline:
            start = time.perf_counter()
            run()
            times.append(time.perf_counter() - start)
        return min(times) * 1e3


def jobs_of(kernel_set: str) -> dict[str, Callable[[], Job]]:
    return dict(importlib.import_module(f"{kernel_set}.jobs").JOBS)


def build_native(bench: Bench, kernel_set: str, cpu: str) -> list[ctypes.CDLL]:
    """One library from each compiler."""
    os.environ.setdefault("KMP_BLOCKTIME", "5")
    clang = next((name for name in ("clang-22", "clang") if shutil.which(name)), None)
    libraries = []
    for compiler in filter(None, ("gcc", clang)):
        out = bench.work / f"{kernel_set}-{cpu}-{compiler}.so"
        flags = [*NATIVE_FLAGS, f"-march={cpu}", *(["-fveclib=libmvec"] if compiler == clang else [])]
        # Compile and link apart: linking with -ffast-math would flush denormals process-wide.
        subprocess.run([compiler, *flags, "-c", HERE / kernel_set / "native.c", "-o", f"{out}.o"], check=True)
        subprocess.run([compiler, "-fopenmp", "-shared", f"{out}.o", "-o", out, "-lm"], check=True)
        libraries.append(ctypes.CDLL(str(out)))
    return libraries


def aligned_copy(source: Array) -> Array:
    raw = np.empty(source.nbytes + 64, np.uint8)
    copy = raw[-raw.ctypes.data % 64 :][: source.nbytes].view(source.dtype)
    copy[:] = source
    return copy


def run_native(bench: Bench, library: ctypes.CDLL, name: str, job: Job) -> tuple[Array, float]:
    buffers = [aligned_copy(source) for source in job.buffers]
    arguments = [job.push_bytes(), *(ctypes.c_void_p(buffer.ctypes.data) for buffer in buffers)]
    function = getattr(library, name)
    function(*arguments)
    result = buffers[-1].copy()
    elapsed = bench.best_ms(lambda: function(*arguments))
    time.sleep(0.02)  # OpenMP's workers stop spinning
    return result, elapsed


@dataclass
class Run:
    result: Array
    first_ms: float  # module creation to the end of the first dispatch
    best_ms: float
    driver: str
    peak_mb: float

    @property
    def compile_ms(self) -> float:
        return max(self.first_ms - self.best_ms, 0.01)


@dataclass
class Driver:
    label: str
    manifest: Path
    settings: dict[str, str] = field(default_factory=dict)

    def given(self, **settings: str) -> "Driver":
        return Driver(self.label, self.manifest, self.settings | settings)

    def environment(self) -> dict[str, str]:
        chosen = dict.fromkeys(("VK_ICD_FILENAMES", "VK_DRIVER_FILES"), str(self.manifest))
        return dict(os.environ) | chosen | self.settings

    def run(self, bench: Bench, module: Path, job: Job) -> Run:
        """In a fresh process, with an empty cache unless the settings name one."""
        files = [bench.work / f"buffer{i}" for i in range(len(job.buffers))]
        for file, buffer in zip(files, job.buffers, strict=True):
            buffer.tofile(file)
        (bench.work / "push").write_bytes(job.push_bytes())
        arguments = [module, *job.groups, bench.work / "push", bench.seconds, *files]
        command = ["timeout", "120", *map(str, [BUILD / "vkrun", *arguments])]
        with tempfile.TemporaryDirectory(dir=bench.work) as cache:
            own = {"XDG_CACHE_HOME": cache, "VKRUN_UNIFORMS": str(job.uniforms)}
            environment = self.environment() | own | self.settings
            child = subprocess.run(command, env=environment, capture_output=True, text=True)
        if child.returncode:
            raise RunFailed(
                f"{self.label} failed on {module.stem}: {child.stderr.strip() or child.returncode}"
            )
        first, best, peak, driver = child.stdout.strip().split(maxsplit=3)
        result = np.fromfile(f"{files[-1]}.out", job.buffers[-1].dtype)
        return Run(result, float(first), float(best), driver, int(peak) / 1024)


def installed_peers() -> list[Path]:
    clients = Path(os.environ.get("LANEWISE_CLIENTS", BUILD / "clients"))
    folders = [clients / "lavapipe/share/vulkan/icd.d", Path("/usr/share/vulkan/icd.d")]
    patterns = (f"lvp_icd.{os.uname().machine}.json", "lvp_icd.json", "*swiftshader*.json")
    return [
        manifest for folder in folders for pattern in patterns for manifest in sorted(folder.glob(pattern))
    ]


def short_name(driver: str) -> str:
    mesa = re.match(r"llvmpipe Mesa (\d+\.\d+)", driver)
    return f"lavapipe {mesa[1]}" if mesa else driver.split()[0]
