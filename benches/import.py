"""Times `import` on a million rows beside pandas doing the same job, then `status` and `matrix` on simulated logs.

    python benches/import.py PATH_TO_FACESPACE [import|matrix]

Needs numpy and pandas, and Linux for the memory figures. Each time is the best of three runs.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from measure import Run, measure

# Run in processes of their own, so that this one stays small: a child's peak memory starts from its parent's.
MAKE_TABLE = """
import numpy as np, pandas as pd
random, rows = np.random.default_rng(1), 1_000_000
names = lambda expression: [f"faces/{n:03}_{expression}.png" for n in random.integers(0, 60, rows)]
pd.DataFrame({
    "participant": [f"p{n // 2000:03}" for n in range(rows)], "session": np.arange(rows) // 1000 % 2 + 1,
    "block": np.arange(rows) // 200 % 5 + 1, "trial": np.arange(rows) % 1000 + 1,
    "left": names("neutral"), "right": names("happy"), "rating": random.integers(1, 6, rows),
    "rt": random.lognormal(0, 0.4, rows).round(6), "condition": random.choice(["upright", "inverted"], rows),
    "date": "2024-07-30_13h16.21.027",
}).to_csv("trials.csv", index=False)
"""
PANDAS = """
import pandas as pd
table = pd.read_csv("trials.csv", dtype={"participant": str, "left": "category", "right": "category"})
table = table.dropna(subset=["left", "right", "rating"])
for side in ["left", "right"]:
    table[f"identity_{side}"] = table[side].map(lambda name: name.split("/")[-1].split("_")[0])
table["rt"] = (table["rt"] * 1000).round(3)
table.to_csv("pandas.csv", index=False)
"""


def best(command: list[str], folder: Path, clear: str | None = None) -> Run:
    """The quickest of three runs."""
    runs = []
    for _ in range(3):
        if clear:
            shutil.rmtree(folder / clear, ignore_errors=True)
        runs.append(measure(command, folder))
    return min(runs)


def show(name: str, result: Run) -> None:
    print(f"{name:44}{result[0]:6.2f} s {result[1]:6.0f} MB")


def time_import(binary: str, folder: Path) -> None:
    measure([sys.executable, "-c", MAKE_TABLE], folder)
    print(f"1,000,000 rows, 10 columns, {(folder / 'trials.csv').stat().st_size / 1e6:.0f} MB")
    options = "--task t --measure similarity --a left --b right --response rating --participant participant --rt rt"
    ours = best([binary, "import", "trials.csv", *options.split()], folder, clear="data")
    theirs = best([sys.executable, "-c", PANDAS], folder)
    show("facespace import", ours)
    show("pandas: read, name identities, write", theirs)
    print(f"facespace is {theirs[0] / ours[0]:.1f} times as fast, in {ours[1] / theirs[1]:.2f} of the memory")
    for command in ["status", "matrix"]:
        show(f"{command} on those rows", best([binary, command], folder))


def time_matrix(binary: str, folder: Path) -> None:
    measure([binary, "generate", "--identities", "80"], folder)
    for count in ["22", "220"]:
        measure([binary, "simulate", "similarity", "--observer", "pixels-l", "--participants", count], folder)
        for command in ["status", "matrix"]:
            show(f"{command}, {count} participants x 2,000 trials", best([binary, command], folder))


def main() -> None:
    for name, job in [("import", time_import), ("matrix", time_matrix)]:
        if sys.argv[2:] in ([], [name]):
            with tempfile.TemporaryDirectory() as folder:
                job(str(Path(sys.argv[1]).resolve()), Path(folder))


if __name__ == "__main__":
    main()
