"""The peer in timing.py: a rating task as a careful PsychoPy user would write it, with the ptb keyboard.

Usage: timing_psychopy.py TRIALS LEFT.png RIGHT.png. Prints each key's time on the system clock, in seconds.
"""

import importlib
import sys
import time


def main() -> None:
    trials, left, right = int(sys.argv[1]), sys.argv[2], sys.argv[3]
    # Imported by name, since PsychoPy lives in an environment of its own, which the type checker doesn't see.
    visual = importlib.import_module("psychopy.visual")
    keyboard = importlib.import_module("psychopy.hardware.keyboard")
    window = visual.Window((640, 480), units="pix", color="#303030", checkTiming=False)
    keys = keyboard.Keyboard(backend="ptb")
    if keys.getBackend() != "ptb":
        sys.exit("PsychoPy fell back from the ptb keyboard, so the comparison would be unfair")
    faces = [visual.ImageStim(window, path, pos=(x, 0), size=(112, 166)) for path, x in ((left, -83), (right, 83))]
    cross = visual.TextStim(window, "+")
    visual.TextStim(window, "Press Space to begin").draw()
    window.flip()
    keys.waitKeys(keyList=["space"], waitRelease=False)
    for _ in range(trials):
        cross.draw()
        window.flip()
        time.sleep(0.02)
        for face in faces:
            face.draw()
        window.flip()
        keys.clearEvents()
        onset = time.time() - keys.clock.getTime()
        # waitKeys spins; sleeping leaves the processor to the thread that stamps the keys.
        while not (pressed := keys.getKeys(["3"], waitRelease=False)):
            time.sleep(0.005)
        window.flip()
        print("key", onset + pressed[0].rt, flush=True)
    time.sleep(60)


if __name__ == "__main__":
    main()
