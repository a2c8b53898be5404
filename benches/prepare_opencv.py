"""The `colour` recipe in OpenCV, as the peer of `facespace prepare`.

Usage: python benches/prepare_opencv.py PHOTOS OUTPUT plain|tuned
"""

import csv
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT = 115, 172
LEFT, RIGHT = 27.5 + 62j, 87.5 + 62j
Y, X = np.mgrid[:HEIGHT, :WIDTH]
MASK = ((X - 57) / 57.5) ** 2 + ((Y - 85.5) / 86) ** 2 < 1


def aligned_lab(photos: Path, row: dict[str, str], reduction: int) -> NDArray[np.float32]:
    """Return one photo's L*a*b* values inside the mask."""
    flag = cv2.IMREAD_REDUCED_COLOR_2 if reduction == 2 else cv2.IMREAD_COLOR
    photo = cv2.imread(str(photos / row["image"]), flag)
    assert photo is not None
    left, right = (complex(float(row[f"{side}_x"]), float(row[f"{side}_y"])) for side in ("left", "right"))
    # Warp to three times the size and average down, so that shrinking doesn't alias.
    step = (right - left) / (RIGHT - LEFT) / reduction / 3
    origin = (left + 0.5 + 0.5j) / reduction - 0.5 - 0.5j - (3 * LEFT + 1 + 1j) * step
    matrix = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
    large = cv2.warpAffine(photo, matrix, (3 * WIDTH, 3 * HEIGHT), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    small = cv2.resize(large, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.cvtColor(small.astype(np.float32) / 255, cv2.COLOR_BGR2Lab)[MASK].T.copy(), np.float32)


def save(path: Path, lab: NDArray[np.float32]) -> None:
    """Write in-mask values as a PNG that is transparent elsewhere."""
    image = np.zeros((HEIGHT, WIDTH, 4), np.uint8)
    image[MASK, :3] = np.rint(cv2.cvtColor(lab.T[None].copy(), cv2.COLOR_Lab2BGR)[0] * 255)
    image[MASK, 3] = 255
    cv2.imwrite(str(path), image)


def main() -> None:
    """Align, mask, match and save every photo in the folder's manifest."""
    photos, output, tuned = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3] == "tuned"
    output.mkdir(exist_ok=True)
    with (photos / "manifest.csv").open() as manifest:
        rows = list(csv.DictReader(manifest))
    if tuned:
        cv2.setNumThreads(1)
    with ThreadPoolExecutor(os.cpu_count() if tuned else 1) as pool:
        lab = np.stack(list(pool.map(lambda row: aligned_lab(photos, row, 2 if tuned else 1), rows)))
        mean, sd = lab.mean(axis=2, keepdims=True), lab.std(axis=2, keepdims=True)
        matched = (lab - mean) * (sd.mean(axis=0) / sd) + mean.mean(axis=0)
        list(pool.map(save, [output / f"{Path(row['image']).stem}.png" for row in rows], matched))


if __name__ == "__main__":
    main()
