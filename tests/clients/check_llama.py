"""llama.cpp's Vulkan backend against its CPU backend: the logits of a prompt, and generated text."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import gguf
import numpy as np
import numpy.typing as npt
from models import model_file
from verdicts import Verdicts

# GPT-2's rows are whole blocks of 256, which Q4_K needs; SmolLM2's are not.
MODELS = [("smollm2", "F16"), ("smollm2", "Q4_0"), ("smollm2", "Q8_0"), ("gpt2", "Q4_K")]
# llama-results runs out of room for GPT-2's logits unless the tokens are a multiple of four.
PROMPT = (
    "The lighthouse keeper climbed the stairs every evening, trimmed the wick, wound the clock, and wrote "
    "the weather in a book that nobody else had opened for a great many years."
)
ON_DEVICE = ["-ngl", "99", "-ot", "_embd=Vulkan0"]
ON_CPU = ["-dev", "none", "-t", "1"]
# A batch takes the matrix kernels, and single tokens the matrix-vector ones that generation uses.
BATCHES = {"batch": [], "single tokens": ["-ub", "1"]}
# The normalized squared error that sums in f16 may bring.
HALF_ROUNDING = 1e-4


def run(program: str, model: Path, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(
        [program, "-m", model, "-c", "256", *arguments],
        env=os.environ | {"GGML_VK_VISIBLE_DEVICES": "0"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise SystemExit(f"{program} failed with {done.returncode}:\n{done.stderr[-2000:]}")
    return done


def logits(model: Path, *arguments: str) -> tuple[npt.NDArray[np.float64], str]:
    """Returns the logits after each token of the prompt, and the log."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "logits.gguf")
        log = run("llama-results", model, "-p", PROMPT, "-o", path, "-v", *arguments).stderr
        tensors = {tensor.name: tensor.data for tensor in gguf.GGUFReader(path).tensors}
        return np.array(tensors["logits"], np.float64).reshape(tensors["tokens"].size, -1), log


def distance(actual: npt.NDArray[np.float64], expected: npt.NDArray[np.float64]) -> float:
    return float(np.sum((actual - expected) ** 2) / np.sum(expected**2))


def is_all_on_device(log: str) -> bool:
    return bool(re.search(r"offloaded (\d+)/\1 layers", log) and re.search(r"graph splits = 1\b", log))


def main() -> None:
    verdicts = Verdicts("llama.cpp")
    folder = Path(os.environ["LANEWISE_CLIENTS"], "models")
    for name, kind in MODELS:
        model = model_file(folder, name, kind)
        expected, _ = logits(model, *ON_CPU)
        # Some kernels round activations to 8 bits. The CPU backend's own two paths show what that does.
        spread = distance(logits(model, *ON_CPU, *BATCHES["single tokens"])[0], expected)
        for batch, arguments in BATCHES.items():
            actual, log = logits(model, *ON_DEVICE, *arguments)
            error = distance(actual, expected)
            same = np.sum(actual.argmax(1) == expected.argmax(1))
            verdicts.add(
                f"{name} {kind}, {batch}",
                error <= 2 * spread + HALF_ROUNDING and is_all_on_device(log),
                f"error {error:.1e} (between the CPU's paths: {spread:.1e}), "
                f"the same best token at {same} of {len(expected)} places"
                + ("" if is_all_on_device(log) else ", but some work fell to the CPU backend"),
            )
    question = ["-p", "Monday, Tuesday, Wednesday,", "-n", "8", "--temp", "0", "-no-cnv"]
    text = run("llama-completion", model_file(folder, "smollm2", "Q8_0"), *question, *ON_DEVICE).stdout
    verdicts.add("text", "Thursday, Friday" in text, repr(text.strip()))
    verdicts.exit()


if __name__ == "__main__":
    main()
