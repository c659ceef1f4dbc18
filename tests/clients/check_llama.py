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
PROMPT = (
    "The lighthouse keeper climbed the stairs every evening, trimmed the wick, wound the clock, and wrote "
    "the weather in a book that nobody else had opened for many years."
)
ON_DEVICE = ["-ngl", "99", "-ot", "token_embd=Vulkan0"]
ON_CPU = ["-dev", "none"]
# A batch takes the matrix kernels, and single tokens the matrix-vector ones that generation uses.
BATCHES = {"batch": [], "single tokens": ["-ub", "1"]}
# The backends round activations to 8 or 16 bits at different places. This is the bound on the normalized
# squared error that llama.cpp's own backend tests set for a single matrix product.
TOLERANCE = 5e-4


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


def is_all_on_device(log: str) -> bool:
    return bool(re.search(r"offloaded (\d+)/\1 layers", log) and re.search(r"graph splits = 1\b", log))


def main() -> None:
    verdicts = Verdicts("llama.cpp")
    folder = Path(os.environ["LANEWISE_CLIENTS"], "models")
    for name, kind in MODELS:
        model = model_file(folder, name, kind)
        expected, _ = logits(model, *ON_CPU)
        for batch, arguments in BATCHES.items():
            actual, log = logits(model, *ON_DEVICE, *arguments)
            error = np.sum((actual - expected) ** 2) / np.sum(expected**2)
            same = np.sum(actual.argmax(1) == expected.argmax(1))
            verdicts.add(
                f"{name} {kind}, {batch}",
                error <= TOLERANCE and is_all_on_device(log),
                f"error {error:.1e}, the same best token at {same} of {len(expected)} places"
                + ("" if is_all_on_device(log) else ", but some work fell to the CPU backend"),
            )
    question = ["-p", "Monday, Tuesday, Wednesday,", "-n", "8", "--temp", "0", "-no-cnv"]
    text = run("llama-completion", model_file(folder, "smollm2", "Q8_0"), *question, *ON_DEVICE).stdout
    verdicts.add("text", "Thursday, Friday" in text, repr(text.strip()))
    verdicts.exit()


if __name__ == "__main__":
    main()
