"""Injects the same keys into facespace and PsychoPy, and compares timing error, start-up and memory.

Usage: timing.py FACESPACE PSYCHOPY_PYTHON [--keys 300]. Needs Xvfb, xdotool, libX11 and libXtst.
"""

import argparse
import csv
import ctypes
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

SPACE, THREE = 65, 12
STARTS = 3
PROTOCOL = """task = "similarity"
[design]
trials = 1000
[timing]
fixation_ms = 20
between_trials_ms = 20
[text]
consent = ""
"""
# Written before PsychoPy first starts, so that it never tries the network.
PSYCHOPY_PREFERENCES = "[connections]\ncheckForUpdates = False\nallowUsageStats = False\n"


class Screen:
    """An X server's keyboard and pixels."""

    def __init__(self, display: str) -> None:
        self.x11, self.xtest = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
        self.x11.XOpenDisplay.restype = self.x11.XGetImage.restype = ctypes.c_void_p
        self.connection = ctypes.c_void_p(self.x11.XOpenDisplay(display.encode()))
        self.root = ctypes.c_ulong(self.x11.XDefaultRootWindow(self.connection))

    def press(self, key: int) -> float:
        """Presses and releases a key, and returns when it went down."""
        self.xtest.XTestFakeKeyEvent(self.connection, key, 1, 0)
        moment = time.time()
        self.x11.XFlush(self.connection)
        time.sleep(0.03)
        self.xtest.XTestFakeKeyEvent(self.connection, key, 0, 0)
        self.x11.XFlush(self.connection)
        return moment

    def shows_text(self) -> bool:
        """Whether anything light is in the middle of the screen."""
        get = self.x11.XGetImage
        image = ctypes.c_void_p(get(self.connection, self.root, 300, 180, 40, 120, ctypes.c_ulong(0xFF), 2))
        light = any(self.x11.XGetPixel(image, x, y) > 160 for x in range(0, 40, 3) for y in range(0, 120, 2))
        self.x11.XDestroyImage(image)
        return light


@dataclass
class Result:
    start_s: float
    peak_mb: float
    pressed: list[float]
    printed: str


@contextmanager
def running(command: list[str]) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def sit(command: list[str], screen: Screen, pauses: list[float]) -> Result:
    """Starts a program, waits for its first text, and presses a key after each pause."""
    while screen.shows_text():
        time.sleep(0.02)
    started = time.time()
    with running(command) as process:
        while not screen.shows_text():
            if process.poll() is not None:
                sys.exit(f"{command[0]} ended before its first screen")
            time.sleep(0.02)
        start_s = time.time() - started
        subprocess.run(
            ["xdotool", "search", "--onlyvisible", "--name", "facespace|PsychoPy", "windowfocus"], check=True
        )
        time.sleep(0.5)
        screen.press(SPACE)
        time.sleep(0.5)
        pressed = []
        for pause in pauses:
            pressed.append(screen.press(THREE))
            time.sleep(pause)
        status = Path(f"/proc/{process.pid}/status").read_text()
        process.terminate()
        return Result(start_s, int(status.split("VmHWM:")[1].split()[0]) / 1024, pressed, process.communicate()[0])


def logged_times(study: Path) -> list[float]:
    (log,) = study.glob("data/t/sub-timed_*.csv")
    started = datetime.fromisoformat(json.loads(log.with_suffix(".json").read_text())["sittings"][0]["started"])
    rows = csv.DictReader(log.read_text().splitlines())
    return [started.timestamp() + (float(row["onset_b_ms"]) + float(row["rt_ms"])) / 1000 for row in rows]


def errors_ms(pressed: list[float], reported: list[float]) -> list[float]:
    """Each reported time less that of its key. A key that fell between trials has no report."""
    if len(reported) < 0.9 * len(pressed):
        sys.exit(f"only {len(reported)} of {len(pressed)} keys were answered: is the machine busy?")
    return [1000 * min((moment - press for press in pressed), key=abs) for moment in reported]


def compare(facespace: str, python: str, study: Path, screen: Screen, keys: int) -> None:
    subprocess.run(
        [facespace, "--study", str(study), "generate", "--identities", "60"], check=True, capture_output=True
    )
    (study / "protocols").mkdir()
    (study / "protocols/t.toml").write_text(PROTOCOL)
    geometry = ["--screen-width-cm", "17.7", "--distance-cm", "57"]
    ours = [facespace, "--study", str(study), "run", "t", *geometry, "--participant"]
    faces = [str(path) for path in sorted(study.glob("stimuli/images/*.png"))[:2]]
    theirs = [python, str(Path(__file__).with_name("timing_psychopy.py")), str(keys), *faces]
    draw = random.Random(1)
    pauses = [draw.uniform(0.15, 0.2) for _ in range(keys)]

    # The quickest start counts, so that neither pays for filling its caches.
    our_runs = [sit([*ours, "start"], screen, []) for _ in range(STARTS - 1)] + [sit([*ours, "timed"], screen, pauses)]
    their_runs = [sit(theirs, screen, []) for _ in range(STARTS - 1)] + [sit(theirs, screen, pauses)]
    their_times = [float(line.split()[1]) for line in their_runs[-1].printed.splitlines() if line.startswith("key ")]
    figures = []
    for name, runs, times in (("facespace", our_runs, logged_times(study)), ("PsychoPy", their_runs, their_times)):
        errors = errors_ms(runs[-1].pressed, times)
        spread, start_s, peak_mb = statistics.stdev(errors), min(run.start_s for run in runs), runs[-1].peak_mb
        print(
            f"{name:10} error {statistics.mean(errors):.2f} ms, SD {spread:.3f}, largest {max(errors, key=abs):.2f}"
            f" ({len(errors)} keys); first screen {start_s:.2f} s; peak {peak_mb:.0f} MB"
        )
        figures.append((spread, start_s, peak_mb))
    spread, start, memory = (peer / own for own, peer in zip(*figures, strict=True))
    print(f"PsychoPy / facespace: SD {spread:.2f} (target 1), first screen {start:.1f} (5), memory {memory:.1f} (1)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("facespace")
    parser.add_argument("psychopy_python")
    parser.add_argument("--keys", type=int, default=300)
    arguments = parser.parse_args()
    server = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "640x480x24"]
    with tempfile.TemporaryDirectory() as folder, running(server) as xvfb:
        assert xvfb.stdout is not None
        home, display = Path(folder), ":" + xvfb.stdout.readline().strip()
        (home / ".psychopy3").mkdir()
        (home / ".psychopy3/userPrefs.cfg").write_text(PSYCHOPY_PREFERENCES)
        # The injector and the server stand in for a keyboard, which other programs can't hold up. Only root may ask.
        for process in (0, xvfb.pid):
            with suppress(PermissionError):
                os.sched_setscheduler(process, os.SCHED_FIFO | os.SCHED_RESET_ON_FORK, os.sched_param(1))
        os.environ.pop("WAYLAND_DISPLAY", None)
        os.environ.update(DISPLAY=display, HOME=folder, XDG_RUNTIME_DIR=folder)
        compare(arguments.facespace, arguments.psychopy_python, home / "study", Screen(display), arguments.keys)


if __name__ == "__main__":
    main()
