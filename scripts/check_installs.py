"""Installs optbin as users do, each time in a new environment outside the checkout.

wheel, sdist and git run the README's example after installing from there; git takes the last
commit. lowest and lowest-spark run the tests at the lowest versions that pyproject.toml allows.
This script needs Python 3.11, and --python may name an older one for the environments.
"""

import argparse
import functools
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import tomllib

ROOT = Path(__file__).resolve().parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
EXTRAS = PYPROJECT["project"]["optional-dependencies"]


def lowest(requirements):
    """Each requirement, pinned to its lower bound."""
    return ["==".join(re.match(r"([\w-]+)>=([\d.]+)", each).groups()) for each in requirements]


def run(*command, **options):
    print("+", *command, flush=True)
    return subprocess.run(command, check=True, **options)


class Installs:
    def __init__(self, folder, python, wheel):
        self.folder, self.python, self.given_wheel = folder, python, wheel

    def environment(self, name, *requirements):
        """The Python of a new environment that has these requirements and nothing else."""
        run(self.python, "-m", "venv", self.folder / name)
        python = self.folder / name / ("Scripts" if os.name == "nt" else "bin") / "python"
        install = [python, "-m", "pip", "install", "--quiet", "--no-compile"]
        run(*install, "pip>=25.1")
        run(*install, *requirements, cwd=ROOT)
        return python

    @functools.cached_property
    def maturin(self):
        python = self.environment("build", *lowest(PYPROJECT["build-system"]["requires"]))
        return python.with_name("maturin")

    @functools.cached_property
    def built_wheel(self):
        if self.given_wheel:
            return self.given_wheel.resolve()
        run(self.maturin, "build", "--release", "--locked", "--out", self.folder, cwd=ROOT)
        return next(self.folder.glob("*.whl"))

    def run_readme(self, name, requirement):
        readme = (ROOT / "README.md").read_text(encoding="utf-8")
        code, shown = (
            re.search(rf"(?ms)^```{kind}\n(.*?)^```", readme)[1] for kind in ("python", "text")
        )
        python = self.environment(name, requirement)
        ran = run(
            python, "-I", "-", input=code, cwd=self.folder / name, stdout=subprocess.PIPE, text=True
        )
        if ran.stdout != shown:
            sys.exit(f"From the {name}, the README's example prints instead:\n{ran.stdout}")

    def run_tests(self, name, extras, *tests):
        wanted = PYPROJECT["project"]["dependencies"] + [it for own in extras for it in EXTRAS[own]]
        python = self.environment(name, self.built_wheel, *lowest(wanted), "--group", "test")
        run(python, "-I", "-m", "pytest", "-q", *tests, cwd=ROOT)

    def wheel(self):
        self.run_readme("wheel", f"{self.built_wheel}[report]")

    def sdist(self):
        run(self.maturin, "sdist", "--out", self.folder, cwd=ROOT)
        self.run_readme("sdist", f"{next(self.folder.glob('*.tar.gz'))}[report]")

    def git(self):
        commit = run("git", "rev-parse", "HEAD", cwd=ROOT, stdout=subprocess.PIPE, text=True).stdout
        self.run_readme("git", f"optbin[report] @ git+{ROOT.as_uri()}@{commit.strip()}")

    def lowest(self):
        # Polars 2.0 can't read this test's Int8 column from NDJSON.
        unreadable = "tests/test_large.py::test_files_of_which_some_are_empty[ndjson]"
        self.run_tests("lowest", EXTRAS.keys() - {"spark"}, "--deselect", unreadable)

    def lowest_spark(self):
        """Spark has an environment of its own, as it needs a later pandas than the rest."""
        self.run_tests("lowest-spark", ["spark"], "-m", "services", "-k", "spark")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "checks", nargs="+", choices=["wheel", "sdist", "git", "lowest", "lowest-spark"]
    )
    parser.add_argument("--python", default=sys.executable, help="the Python of the environments")
    parser.add_argument("--wheel", type=Path, help="a wheel to use in place of building one")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        installs = Installs(Path(folder), given.python, given.wheel)
        for check in given.checks:
            getattr(installs, check.replace("-", "_"))()
