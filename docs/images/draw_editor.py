"""Retakes the picture of the bin editor: `python docs/images/draw_editor.py`.

It needs what `make test-services` needs.
"""

import io
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
CODE = """
import optbin
loans = optbin.datasets.make_credit(50_000)
train, test = loans[:35_000], loans[35_000:]
model = optbin.obwoe(train, "default", special_values={"bureau_score": [-999]})
editor = model.editor(train, test)
"""

if __name__ == "__main__":
    sys.path.insert(0, str(HERE.parents[1] / "tests"))
    from services import program
    from test_editor_lab import Screen, jupyter_lab

    with (
        tempfile.TemporaryDirectory() as folder,
        jupyter_lab(Path(folder)) as lab,
        sync_playwright() as driver,
    ):
        browser = driver.chromium.launch(executable_path=program("chromium", "chromium"))
        screen = Screen(browser, lab, CODE, device_scale_factor=1.5)
        screen.show("age")
        screen.type("Upper end of bin 3", "40")
        screen.type("Reason for edit 1", "a round age")
        screen.get("slider", "Cut 4").focus()
        with Image.open(io.BytesIO(screen.root.screenshot())) as image:
            small = image.convert("RGB").quantize(255, Image.Quantize.MAXCOVERAGE)
            small.save(HERE / "editor.png", optimize=True)
