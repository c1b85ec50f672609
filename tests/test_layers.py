"""Each layer uses only those before it, in the order that docs/architecture.md gives."""

import ast
import re

from support import ROOT

CORE, PACKAGE = ROOT / "crates" / "optbin-core" / "src", ROOT / "python" / "optbin"


def layers_under(heading):
    """The first cell of each row of the table in one section."""
    text = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    section = text.split(f"## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"^\| `(\w+)/` \|", section, re.MULTILINE)


def used_by_rust(path):
    code = re.sub(r"//.*", "", path.read_text(encoding="utf-8")).split("#[cfg(test)]")[0]
    assert "crate::{" not in code, f"{path} must name one layer in each `use`"
    return set(re.findall(r"\bcrate::(\w+)", code))


def used_by_python(path):
    """What a module imports when it loads."""
    imports = [it for it in ast.parse(path.read_bytes()).body if isinstance(it, ast.ImportFrom)]
    names = [f"{it.module}.{alias.name}" for it in imports for alias in it.names]
    return {name.split(".")[1] for name in names if name.startswith("optbin.")}


def test_the_cores_layers_have_no_cycle():
    layers = layers_under("The core")
    assert sorted(layers) == sorted(path.stem for path in CORE.iterdir() if path.stem != "lib")
    for at, layer in enumerate(layers):
        for path in (CORE / layer).rglob("*.rs"):
            assert used_by_rust(path) <= set(layers[: at + 1]), path


def test_the_packages_helpers_use_no_public_class():
    layers = layers_under("The Python package")
    assert layers
    for at, layer in enumerate(layers):
        # A report is made from the public classes, so it is loaded only when one is written.
        for path in set((PACKAGE / layer).rglob("*.py")) - set((PACKAGE / layer).glob("report/*")):
            assert used_by_python(path) <= {"_core", "_notices", *layers[: at + 1]}, path
