"""Redraws the manual's pictures by running its code: `python docs/images/draw.py`."""

import os
import re
import tempfile
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
from PIL import Image

HERE = Path(__file__).resolve().parent


def run(page):
    text = page.read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)), {})


if __name__ == "__main__":
    matplotlib.use("agg")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        run(HERE.parents[1] / "README.md")
        plt.savefig("readme.png")
        for page in ("tutorial.md", "pairs.md", "methods.md"):
            run(HERE.parent / page)
        for path in Path().glob("*.png"):
            with Image.open(path) as image:
                small = image.convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE)
                small.save(HERE / path.name, optimize=True)
        os.chdir(HERE)
