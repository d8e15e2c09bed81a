"""Draws the README's picture: the page that `simtext compare -o page.html` writes. It needs Chromium.

python scripts/draw_picture.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

TEXTS = ("Paracetamol caused liver failure.", "Acute hepatic failure after acetaminophen.")
PICTURE = Path(__file__).parents[1] / "docs" / "compare.png"
WIDTH, HEIGHT = 1040, 560

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        subprocess.run([sys.executable, "-m", "spacy_simtext", "compare", *TEXTS, "-o", page], check=True)
        # The sandbox does not start in most containers, and the page is our own.
        browser = [
            "chromium",
            "--headless",
            "--no-sandbox",
            "--disable-background-networking",
            f"--user-data-dir={folder}",
        ]
        shot = ["--hide-scrollbars", f"--window-size={WIDTH},{HEIGHT}", f"--screenshot={PICTURE.resolve()}"]
        subprocess.run([*browser, *shot, page.as_uri()], check=True, capture_output=True)
