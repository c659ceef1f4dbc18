"""The speed of real programs, where `./dev clients` has installed them."""

import json
import subprocess
from typing import Any

from runners import HERE, Bench, Driver, RunFailed

NOT_INSTALLED = 77


def client_speeds(bench: Bench, driver: Driver) -> dict[str, Any]:
    """By figure: its value and unit. Higher is better."""
    bench.progress(f"real programs: {driver.label}")
    command = [HERE.parent / "tests/clients/speed.py", driver.manifest]
    child = subprocess.run(command, env=driver.environment(), capture_output=True, text=True)
    if child.returncode == NOT_INSTALLED:
        return {}
    if child.returncode:
        raise RunFailed(f"{driver.label} failed under real programs: {child.stderr.strip()}")
    return dict(json.loads(child.stdout))
