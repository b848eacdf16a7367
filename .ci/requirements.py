"""Print the dependencies in pyproject.toml, one to a line, with those of the named extras.

`build` stands for what the build needs. With `--lowest`, each one that has a lower bound is held to it.
"""

import sys
import tomllib
from pathlib import Path

SETTINGS = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
PROJECT = SETTINGS["project"]
EXTRAS = PROJECT["optional-dependencies"] | {"build": SETTINGS["build-system"]["requires"]}

if __name__ == "__main__":
    extras = [each for each in sys.argv[1:] if each != "--lowest"]
    for requirement in PROJECT["dependencies"] + [each for extra in extras for each in EXTRAS[extra]]:
        print(requirement.replace(">=", "==") if "--lowest" in sys.argv else requirement)
