#!/usr/bin/env python3
"""Times the real programs on one driver, and prints the rates as JSON. Status 77: they are not installed."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("LANEWISE_BUILD", HERE.parents[1] / "build"))
CLIENTS = Path(os.environ.get("LANEWISE_CLIENTS", BUILD / "clients"))
PROGRAMS = CLIENTS / "env/bin"
MODEL = CLIENTS / "models/smollm2-Q4_0.gguf"
FILTERS = {"gblur": "gblur_vulkan=sigma=2", "scale": "scale_vulkan=w=1920:h=1080"}
Rates = dict[str, tuple[float, str]]


def output_of(program: str, *arguments: str | Path) -> str:
    done = subprocess.run(
        [PROGRAMS / program, *arguments], capture_output=True, errors="replace", check=False
    )
    if done.returncode:
        raise SystemExit(f"{program} failed with {done.returncode}:\n{done.stderr[-2000:]}")
    return done.stdout


def llama() -> Rates:
    report = output_of("llama-bench", "-m", MODEL, "-p", "64", "-n", "8", "-r", "2", "-o", "json")
    prompt, generation = (max(test["samples_ts"]) for test in json.loads(report))
    return {"llama.cpp prompt": (prompt, "tokens/s"), "llama.cpp generation": (generation, "tokens/s")}


def filter_seconds(chain: str, frames: int) -> float:
    """One uploaded frame is filtered again and again, so that little but the filter is timed."""
    device = ["-init_hw_device", "vulkan=vk:0", "-filter_hw_device", "vk"]
    source = ["-f", "lavfi", "-i", "testsrc2=size=1280x720:rate=1:duration=1"]
    graph = f"format=rgba,hwupload,loop={frames - 1}:1,{chain},hwdownload,format=rgba"
    start = time.perf_counter()
    output_of("ffmpeg", "-nostdin", *device, *source, "-vf", graph, "-f", "null", "-")
    return time.perf_counter() - start


def ffmpeg() -> Rates:
    rates = {}
    for name, chain in FILTERS.items():
        start_up = min(filter_seconds(chain, 1) for _ in range(2))  # the first also fills the code cache
        frames = 4
        while (seconds := filter_seconds(chain, 1 + frames) - start_up) < 1:
            frames *= 4
        rates[f"ffmpeg {name}"] = (frames / seconds, "frames/s")
    return rates


def wgpu() -> Rates:
    rates = json.loads(output_of("python", "-B", HERE / "time_wgpu.py"))
    return {f"wgpu {name}": (rate, "frames/s") for name, rate in rates.items()}


def main() -> None:
    clients = {client.__name__: client for client in (llama, ffmpeg, wgpu)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver", type=Path, metavar="ICD.json")
    parser.add_argument("--only", choices=clients)
    args = parser.parse_args()
    if not MODEL.exists():
        print("Run ./dev clients first.", file=sys.stderr)
        sys.exit(77)
    os.environ.update(VK_DRIVER_FILES=str(args.driver.resolve()), GGML_VK_VISIBLE_DEVICES="0")
    rates: Rates = {}
    for name in [args.only] if args.only else clients:
        rates |= clients[name]()
    print(
        json.dumps({name: {"value": round(value, 2), "unit": unit} for name, (value, unit) in rates.items()})
    )


if __name__ == "__main__":
    main()
