"""Checks facespace's exports with the programs that will read them, and its .mat and .npy readers with SciPy's files.

    python tests/oracles/check_exports.py PATH_TO_FACESPACE

Needs numpy, pandas, scipy, rsatoolbox and bids-validator-deno. Expected values come from the input, through pandas.
"""

import itertools
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import-untyped]
import scipy.io  # type: ignore[import-untyped]
from numpy.testing import assert_allclose
from rsatoolbox.io.meadows import load_rdms
from rsatoolbox.rdm.rdms import RDMs

IDENTITIES = ["007", "=1+1", "Zoë", "b", "顔"]
PARTICIPANTS = ["01", "02", "03"]


def facespace(study: Path, *arguments: str | Path) -> None:
    study.mkdir(exist_ok=True)
    command = [Path(sys.argv[1]).resolve(), *arguments]
    subprocess.run(command, cwd=study, check=True, stdout=subprocess.DEVNULL)


def read_text_table(path: Path, separator: str = ",") -> Any:
    table = pd.read_csv(path, sep=separator, dtype=str, keep_default_na=False)
    return table.replace("'=1+1", "=1+1")


def validate_bids(folder: Path) -> None:
    validator = shutil.which("bids-validator-deno", path=Path(sys.executable).parent) or "bids-validator-deno"
    run = subprocess.run([validator, "--json", folder], capture_output=True, text=True, check=False)
    report = json.loads(run.stdout)
    errors = [issue for issue in report["issues"]["issues"] if issue["severity"] == "error"]
    assert run.returncode == 0 and not errors, errors
    assert report["summary"]["subjects"], report["summary"]
    print(f"BIDS: {folder.name} is valid ({report['summary']['totalFiles']} files)")


def ratings() -> Any:
    """Everyone rates every pair once, but for one pair that nobody does."""
    random = np.random.default_rng(1)
    pairs = list(itertools.combinations(IDENTITIES, 2))[1:]
    rows = [(who, a, b, random.integers(1, 8), random.integers(400, 900)) for who in PARTICIPANTS for a, b in pairs]
    return pd.DataFrame(rows, columns=["who", "a", "b", "rating", "rt"])


def square(trials: Any, column: str, labels: list[str]) -> Any:
    both_orders = pd.concat([trials, trials.rename(columns={"a": "b", "b": "a"})])
    return both_orders.pivot_table(column, "a", "b").reindex(index=labels, columns=labels).to_numpy(copy=True)


def check_arrays(name: str, loaded: Any, trials: Any) -> None:
    labels, participants = [str(label) for label in loaded["identities"]], [str(p) for p in loaded["participants"]]
    assert sorted(labels) == sorted(IDENTITIES) and participants == PARTICIPANTS, (labels, participants)
    assert (str(loaded["measure"]), str(loaded["origin"])) == ("similarity", "real")
    assert_allclose(loaded["mean"], square(trials, "rating", labels))
    assert_allclose(loaded["rt_ms"], square(trials, "rt", labels))
    assert_allclose(loaded["n"], 3 * np.isfinite(loaded["mean"]))

    def rdm(own: Any) -> Any:
        matrix = trials.rating.min() + trials.rating.max() - square(own, "rating", labels)
        np.fill_diagonal(matrix, 0)
        return matrix

    assert_allclose(loaded["dissimilarity"], rdm(trials))
    rdms: Any = RDMs(  # type: ignore[no-untyped-call]
        loaded["rdms"], pattern_descriptors={"identity": labels}, rdm_descriptors={"participant": participants}
    )
    for index, who in enumerate(participants):
        expected = rdm(trials[trials.who == who])
        assert_allclose(rdms.subset("participant", who).get_matrices()[0], expected)
        if "participant_RDMs" in loaded:
            assert loaded["participant_RDMs"][index]["name"] == who
            assert_allclose(loaded["participant_RDMs"][index]["RDM"], expected)
    print(f"{name}: values and labels are equal in rsatoolbox")


def check_imported_study(study: Path) -> None:
    trials = ratings()
    study.mkdir()
    trials.to_csv(study / "ratings.csv", index=False)
    (study / "participants.csv").write_text(
        "participant,group,age,sex,handedness\n1,x,21,Frau,r\n2,y,,m,\n3,y,30,f,l\n"
    )
    columns = ["--a", "a", "--b", "b", "--response", "rating", "--participant", "who", "--rt", "rt"]
    facespace(
        study, "import", "ratings.csv", "--task", "t", "--measure", "similarity", "--pattern", "{identity}", *columns
    )
    for kind, out in [("bids", "imported"), ("mat", "t.mat"), ("npz", "t.npz")]:
        facespace(study, "export", "--format", kind, "--out", out)
    check_arrays(".mat, through SciPy", scipy.io.loadmat(study / "t.mat", simplify_cells=True), trials)
    check_arrays(".npz, through NumPy", np.load(study / "t.npz", allow_pickle=False), trials)
    validate_bids(study / "imported")
    for who in PARTICIPANTS:
        table = read_text_table(study / f"imported/sub-{who}/beh/sub-{who}_task-t_beh.tsv", "\t")
        expected = trials.loc[trials.who == who, ["a", "b", "rating", "rt"]].astype(str)
        assert (table[["identity_a", "identity_b", "response", "rt_ms"]].to_numpy() == expected.to_numpy()).all()


def check_logged_study(study: Path) -> None:
    facespace(study, "generate", "--identities", "70")
    for task in ["similarity", "same-different-short"]:
        facespace(study, "simulate", task, "--observer", "pixels-l", "--participants", "2")
    facespace(study, "export", "--format", "bids", "--out", "logged")
    facespace(study, "export", "--format", "bids", "--out", "everything", "--include", "photos,dates,computers,text")
    validate_bids(study / "logged")
    validate_bids(study / "everything")
    logs = pd.concat(read_text_table(path) for path in sorted(study.glob("simulated/similarity/*.csv")))
    tables = pd.concat(read_text_table(path, "\t") for path in sorted(study.glob("logged/**/*task-similarity_beh.tsv")))
    columns = ["image_a", "image_b", "response", "phase", "status"]
    assert len(logs) >= 4000 and (logs[columns].to_numpy() == tables[columns].to_numpy()).all()


def check_readers(study: Path) -> None:
    """A file in Meadows' form must give what rsatoolbox's own reader gives, and any NumPy layout its values."""
    study.mkdir()
    random = np.random.default_rng(2)
    meadows = study / "Meadows_faces_v_v1_arrange_1D.mat"
    variables: dict[str, Any] = {}
    for who in ["calm_owl", "keen_fox"]:
        variables |= {
            f"stimuli_{who}": ["ann.png", "bo.png", "cy.png", "zoë.png"],
            f"rdmutv_{who}": random.random((1, 6)),
        }
    scipy.io.savemat(meadows, variables, do_compression=True)
    theirs: Any = load_rdms(str(meadows))
    stack = theirs.get_matrices()
    np.save(study / "fortran.npy", np.asfortranarray(stack))
    np.save(study / "single.npy", stack.astype(">f4"))
    scipy.io.savemat(study / "stack.mat", {"d": stack.transpose(1, 2, 0)})
    for task, file in enumerate([meadows.name, "fortran.npy", "single.npy", "stack.mat"]):
        facespace(study, "import", file, "--task", f"t{task}", "--measure", "dissimilarity")
        facespace(study, "export", f"t{task}", "--format", "npz", "--out", "back.npz")
        with np.load(study / "back.npz") as ours:
            assert_allclose(ours["rdms"], theirs.dissimilarities, rtol=1e-6)
            if file == meadows.name:
                assert list(ours["identities"]) == list(theirs.pattern_descriptors["conds"])
                assert list(ours["participants"]) == list(theirs.rdm_descriptors["participant"])
    print("Readers: SciPy's and NumPy's files come in with equal values")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        check_imported_study(Path(folder, "imported"))
        check_readers(Path(folder, "readers"))
        check_logged_study(Path(folder, "logged"))


if __name__ == "__main__":
    main()
