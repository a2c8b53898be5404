"""Opens a report in headless Chromium and points at each matrix.

Fails on any error, network request, or label that overlaps another or leaves its figure.
Otherwise prints what the hover showed, as JSON. Usage: python report.py REPORT [SCREENSHOT_FOLDER]
"""

import json
import sys
from pathlib import Path

from chromium import opened

CLASHES = """() => [...document.querySelectorAll("figure")].flatMap((figure) => {
  const frame = figure.querySelector("svg").getBoundingClientRect();
  const name = figure.querySelector("figcaption span").textContent;
  const labels = [...figure.querySelectorAll("svg text")]
    .map((text) => ({ words: text.textContent.trim(), box: text.getBoundingClientRect() }))
    .filter((label) => label.words);
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
  return labels.flatMap(({ words, box }, index) => [
    ...(box.left < frame.left - 1 || box.right > frame.right + 1 || box.top < frame.top - 1 || box.bottom > frame.bottom + 1
      ? [`${name}: "${words}" is cut off`] : []),
    ...labels.slice(0, index).filter((other) => overlap(box, other.box)).map((other) => `${name}: "${words}" overlaps "${other.words}"`),
  ]);
})"""

seen = {"hover": [], "faces": []}
with opened(sys.argv[1], lambda address: False) as (page, faults):
    faults += page.evaluate(CLASHES)
    if len(sys.argv) > 2:
        page.screenshot(path=Path(sys.argv[2]) / "page.png", full_page=True)
    for cells in page.locator(".cells").all():
        cells.hover(position={"x": 500, "y": 100})
        seen["hover"].append(page.locator("#pair p").inner_text())
        seen["faces"].append(page.locator("#pair img:visible").count())
        page.mouse.move(0, 0)
        if page.locator("#pair").is_visible():
            faults.append("the pair stays after the pointer has left")
print(json.dumps(seen))
