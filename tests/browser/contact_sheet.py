"""Clicks two pupils on the first flagged photo of a contact sheet, the right one first, and saves the manifest.

They lie 30% and 70% across the photo, and 40% down. Usage: python contact_sheet.py SHEET MANIFEST
"""

import sys

from chromium import opened

with opened(sys.argv[1], lambda address: address.startswith("file:")) as (page, _):
    photo = page.locator("#flagged .photo").first
    box = photo.bounding_box()
    for across in (0.7, 0.3):
        photo.click(position={"x": across * box["width"], "y": 0.4 * box["height"]})
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(sys.argv[2])
