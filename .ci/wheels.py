"""Check that every dependency has a wheel for Windows and both kinds of Mac, on each Python that is claimed."""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import product

from requirements import PROJECT

PLATFORMS = ("win_amd64", "macosx_13_0_arm64", "macosx_13_0_x86_64")
PYTHONS = [each.rpartition(" ")[2] for each in PROJECT["classifiers"] if ":: Python :: 3." in each]


def fault(platform, python):
    with tempfile.TemporaryDirectory() as target:
        pretend = ["--dry-run", "--ignore-installed", "--only-binary=:all:", "--target", target]
        # The wheels' tags decide. Otherwise pip would hold each release against the Python that runs it.
        where = ["--platform", platform, "--python-version", python, "--ignore-requires-python"]
        command = [sys.executable, "-m", "pip", "install", "-q", *pretend, *where, *PROJECT["dependencies"]]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
    return run.returncode and f"{platform}, Python {python}: {run.stderr[-500:]}"


if __name__ == "__main__":
    with ThreadPoolExecutor(2) as pool:
        faults = list(filter(None, pool.map(fault, *zip(*product(PLATFORMS, PYTHONS), strict=True))))
    print(*faults, sep="\n") if faults else print(f"Wheels exist for Python {', '.join(PYTHONS)} on each platform.")
    sys.exit(bool(faults))
