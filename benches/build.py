"""The time of a cold release build of the core alone and of the extension, and their crates."""

import os
import subprocess
import sys
import tempfile
import time

from timing import report, times


def cold_build(package):
    """Its seconds, and the number of crates that it compiles."""
    settings = {**os.environ, "PYO3_PYTHON": sys.executable, "PYO3_BUILD_EXTENSION_MODULE": "1"}
    with tempfile.TemporaryDirectory() as folder:
        command = ["cargo", "build", "--release", "--locked", "-p", package, "--target-dir", folder]
        start = time.perf_counter()
        done = subprocess.run(command, env=settings, check=True, capture_output=True, text=True)
        return time.perf_counter() - start, done.stderr.count("Compiling ")


if __name__ == "__main__":
    builds = {package: cold_build(package) for package in ("optbin-core", "optbin-py")}
    core = builds["optbin-core"][0]
    rows = (
        (name, crates, f"{own:.0f} s", times(own / core)) for name, (own, crates) in builds.items()
    )
    report("Cold release builds", ["package", "crates", "time", "of the core"], rows)
