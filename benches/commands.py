"""Times every command that needs no window, on a small study, the paper's size and ten times that.

Usage: python commands.py PATH/TO/facespace [small|paper|large]...
"""

import sys
import tempfile
from pathlib import Path

from measure import measure

# Identities in the set and tested, and participants.
SIZES = {"small": (48, 20, 10), "paper": (240, 60, 22), "large": (2400, 600, 22)}


def commands(size: str) -> dict[str, str]:
    identities, _, participants = SIZES[size]
    listed = {
        "generate": f"generate --identities {identities} --seed 7",
        "prepare": "--study again prepare stimuli --manifest stimuli/stimuli.csv --recipe as-is",
        "check": "check rating --screen-width-cm 53 --distance-cm 57",
        "simulate": f"simulate rating --observer pca-l --participants {participants}",
        "status": "status",
        "matrix": "matrix",
        "compare, first": "compare",
        "compare, second": "compare",
        "narrowing": "narrowing --own a --other b",
        "report": "report --shareable",
        "export": "export --simulated --format npz --out out.npz",
        "import": "--study again import results/rating/participant_pairs.csv --task rating --measure similarity "
        "--participant participant --a identity_a --b identity_b --response mean",
        "power": "power rating --observer ica-lab"
        + (" --participants 22 --trials 2000 --studies 2" if size == "large" else ""),
    }
    return listed | ({"demo": "demo"} if size == "paper" else {})


def main() -> None:
    sizes, table = sys.argv[2:] or list(SIZES), dict[str, dict[str, str]]()
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            trials = "" if size == "small" else "trials = 2000\nsessions = 2\nblocks = 5\n"
            Path(scratch, "protocols").mkdir()
            protocol = f'task = "similarity"\n[faces]\ncount = {SIZES[size][1]}\n[design]\n{trials}'
            Path(scratch, "protocols/rating.toml").write_text(protocol)
            for name, words in commands(size).items():
                run = measure([Path(sys.argv[1]).resolve(), *words.split()], Path(scratch))
                table.setdefault(name, {})[size] = f"{run.seconds:.2f} s, {run.megabytes:.0f} MB"
                print(size, name, table[name][size], file=sys.stderr)
    print(f"| Command | {' | '.join(sizes)} |\n|---|{'---|' * len(sizes)}")
    for name, cells in table.items():
        print(f"| {name} | {' | '.join(cells.get(size, '') for size in sizes)} |")


if __name__ == "__main__":
    main()
