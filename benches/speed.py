"""Each analysis beside its fastest Python peer, on the same input and the same cores.

Usage: FACESPACE_DATA=... python speed.py PATH/TO/facespace [JOB...]
The `kernels` example must be built beside the binary.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from measure import Run, measure

HERE = Path(__file__).resolve().parent
BINARY = Path(sys.argv[1]).resolve()
LONDON = Path(os.environ["FACESPACE_DATA"]) / "london"
Report = dict[str, Any]


def reported(run: Run) -> Report:
    """A job's own timing where it gives one, and otherwise the whole process's."""
    last = run.printed.strip().rpartition("\n")[2]
    return {"seconds": run.seconds, "megabytes": run.megabytes} | (json.loads(last) if last.startswith("{") else {})


def peer(*words: str) -> Report:
    return reported(measure([sys.executable, HERE / "peers.py", *words]))


def kernel(*words: str) -> Report:
    return reported(measure([BINARY.parent / "examples/kernels", *words]))


def command(study: str, *words: str | Path) -> Report:
    return reported(measure([BINARY, "--study", study, *words]))


def show(job: str, ours: Report, name: str, theirs: Report) -> None:
    sides = [f"{side['seconds']:.3g} s, {side['megabytes']:.0f} MB" for side in (ours, theirs)]
    print(f"| {job} | {sides[0]} | {name} | {sides[1]} | {theirs['seconds'] / ours['seconds']:.1f} |", flush=True)


def require(holds: bool, what: str) -> None:
    if not holds:
        sys.exit(f"The two routes disagree: {what}")


def london() -> None:
    if not Path("london").exists():
        command("london", "prepare", LONDON)
        command("london", "simulate", "similarity", "--observer", "pca-lab")
        command("london", "matrix")
        peer("inputs", "london")


def ica() -> None:
    london()
    ours, picard = kernel("ica", "signals.npy"), peer("ica_picard", "signals.npy")
    require(abs(ours["loss"] / picard["loss"] - 1) < 0.001, f"losses of {ours['loss']} and {picard['loss']}")
    show("ICA, London, K = 200, `-lab`", ours, "python-picard", picard)
    show("The same", ours, "scikit-learn's FastICA, f32", peer("ica_fastica", "signals.npy"))
    # Now and then a whole process runs at the speed of one core, which would flatter us.
    best = max(peer("matrix_product")["gflops"] for _ in range(4))
    print(
        f"| ICA's products | {ours['gflops']:.0f} GFLOP/s | NumPy's f32 product | {best:.0f} GFLOP/s | {ours['gflops'] / best:.2f} |"
    )


def compare() -> None:
    london()
    theirs = peer("compare", "london")
    shutil.rmtree("london/results")
    ours = command("london", "compare", "--models", ",".join(theirs["fits"]))
    require(max(theirs["fits"], key=theirs["fits"].get) == "pca-lab", "the peer missed the true space")
    show("`compare`, six models, from nothing", ours, "scikit-learn, picard and Numba; no inference", theirs)


def elimination() -> None:
    london()
    ours, theirs = kernel("elimination", "distances.npy", "y.npy"), peer("elimination_numba", "distances.npy", "y.npy")
    require(ours["order"] == theirs["result"], "the order of elimination")
    show("One elimination path, 200 x 435", ours, "Numba, Gram method", theirs)


def bootstrap() -> None:
    london()
    files = ("models.npy", "judgements.npy")
    show(
        "1,000 bootstrap samples, 6 fixed models", kernel("bootstrap", *files), "rsatoolbox", peer("bootstrap", *files)
    )


def narrowing() -> None:
    command("synthetic", "generate")
    ours, gram = kernel("narrowing", "synthetic"), peer("narrowing", "synthetic", "gram", "250")
    require(abs(ours["accuracy"] - gram["result"]) < 0.02, f"accuracies of {ours['accuracy']} and {gram['result']}")
    show("Narrowing, the paper's design", ours, "NumPy, Gram method", gram)
    pixels = peer("narrowing", "synthetic", "pixels", "10")
    show(
        "The same",
        ours,
        "scikit-learn on pixels (25 x its time for 10 iterations)",
        pixels | {"seconds": 25 * pixels["seconds"]},
    )


def prepare() -> None:
    def best(words: list[str | Path]) -> Report:
        return reported(min(measure(words) for _ in range(5)))

    ours = best([BINARY, "--study", "prepared", "prepare", LONDON])
    for mode, name in (("plain", "OpenCV"), ("tuned", "OpenCV, with threads and half-size decoding")):
        show(
            "`prepare`, 204 photos, eyes given",
            ours,
            name,
            best([sys.executable, HERE / "prepare_opencv.py", LONDON, "opencv", mode]),
        )
    require(peer("image_difference", "prepared", "opencv")["levels"] < 2, "the prepared images")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (ica, compare, elimination, bootstrap, narrowing, prepare)}
    print("| Job | facespace | Peer | Its time and memory | Times faster |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in sys.argv[2:] or jobs:
            jobs[name]()
