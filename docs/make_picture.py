"""Writes the README's picture of the HTML report. It needs playwright, pillow, and `chromium` on PATH.

python docs/make_picture.py PROFILE [-o docs/report.png]
"""

import argparse
import io
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

WIDTH = 1280
REPORT = [sys.executable, "-m", "passtime", "report"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profile", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=Path(__file__).with_name("report.png"))
    options = parser.parse_args()
    chromium = shutil.which("chromium") or sys.exit("chromium is not on PATH.")

    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        path = Path(scratch, "report.html")
        # The page names its input, and the picture should not show the folders of this machine.
        command = [*REPORT, options.profile.name, "--format", "html", "-o", path]
        if status := subprocess.run(command, cwd=options.profile.parent).returncode:
            sys.exit(status)
        # Text without coloured fringes takes half the bytes.
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-lcd-text"])
        page = browser.new_page(viewport={"width": WIDTH, "height": 1400}, color_scheme="light")
        page.goto(path.as_uri())
        page.wait_for_selector("html[data-ready]", state="attached")
        bottom = page.evaluate("document.querySelector('footer').offsetTop")
        picture = page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom})
    # The default method loses the colours of small swatches.
    paletted = Image.open(io.BytesIO(picture)).quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1)
    paletted.save(options.output, optimize=True)
    print(f"Wrote {options.output} ({options.output.stat().st_size // 1024} KiB).")


if __name__ == "__main__":
    main()
