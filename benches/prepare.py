"""Time `facespace prepare` beside an OpenCV script, on the London photos with eyes given.

Usage: FACESPACE_DATA=... python benches/prepare.py PATH/TO/facespace
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

ROUNDS = 5


def measure(command: list[str]) -> tuple[float, float]:
    """Return a command's seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def mean_difference(study: Path, peer: Path) -> float:
    """Return how far the two sets of images differ inside the mask, in 8-bit levels."""
    with (study / "stimuli/stimuli.csv").open(encoding="utf-8-sig") as table:
        names = [row["image"] for row in csv.DictReader(table)]
    differences = []
    for name in names:
        ours = np.asarray(Image.open(study / "stimuli" / name), dtype=float)
        theirs = np.asarray(Image.open(peer / Path(name).name), dtype=float)
        differences.append(np.abs(ours - theirs)[ours[..., 3] > 0, :3].mean())
    return float(np.mean(differences))


def main() -> None:
    """Print each route's best time of a few rounds, taken in turn."""
    photos = Path(os.environ["FACESPACE_DATA"]) / "london"
    script = [sys.executable, str(Path(__file__).with_name("prepare_opencv.py"))]
    with tempfile.TemporaryDirectory() as scratch:
        study, peer = Path(scratch, "study"), Path(scratch, "peer")
        routes = {
            "facespace prepare": [sys.argv[1], "--study", str(study), "prepare", str(photos)],
            "OpenCV, a photo at a time": [*script, str(photos), str(peer), "plain"],
            "OpenCV, thread pool and half-size decoding": [*script, str(photos), str(peer), "tuned"],
        }
        rounds = [[measure(command) for command in routes.values()] for _ in range(ROUNDS)]
        best = [min(times) for times in zip(*rounds, strict=True)]
        for name, (seconds, megabytes) in zip(routes, best, strict=True):
            print(f"{name:44} {seconds:5.2f} s {megabytes:5.0f} MB {seconds / best[0][0]:5.1f} x")
        difference = mean_difference(study, peer)
    print(f"The images differ by {difference:.2f} levels of 255 on average.")
    if difference > 2:
        sys.exit("The two routes did not make the same images.")


if __name__ == "__main__":
    main()
