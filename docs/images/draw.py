"""Redraws the tutorial's pictures by running its code: `python docs/images/draw.py`."""

import os
import re
import tempfile
from pathlib import Path

import matplotlib
from PIL import Image

HERE = Path(__file__).resolve().parent

if __name__ == "__main__":
    matplotlib.use("agg")
    page = (HERE.parent / "tutorial.md").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        exec("\n".join(re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)), {})
        for path in Path().glob("*.png"):
            with Image.open(path) as image:
                small = image.convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE)
                small.save(HERE / path.name, optimize=True)
        os.chdir(HERE)
