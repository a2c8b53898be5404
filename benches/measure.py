"""Runs a command, and says how long it took and how much memory it needed. Linux only."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

# These force an old kernel on NumPy where they are set, which would flatter us.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}


class Run(NamedTuple):
    seconds: float
    megabytes: float
    printed: str


def measure(command: Sequence[str | Path], folder: Path | None = None) -> Run:
    """A child's peak memory starts from its parent's, so callers keep their own small."""
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert process.stdout
    printed = process.stdout.read().decode()
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed:\n{printed}")
    return Run(time.perf_counter() - start, usage.ru_maxrss / 1024, printed)
