"""Time a function or a whole process."""

import gc
import importlib
import multiprocessing
import os
import subprocess
import sys
import time
from typing import NamedTuple

# A child inherits its parent's peak memory, so a small go-between starts the command and reports on it.
_GO_BETWEEN = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), status)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float | None = None


def call(function, *arguments, repeats=3):
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        function(*arguments)
        costs.append(Cost(time.perf_counter() - start))
    return min(costs)


def first_call(function, *arguments, imports):
    """The first call in a new process, once it has its arguments and imports, and has collected their garbage."""
    with multiprocessing.get_context("spawn").Pool(1) as process:
        return process.apply(_after_importing, (imports, function, arguments))


def _after_importing(modules, function, arguments):
    for module in modules:
        importlib.import_module(module)
    gc.collect()
    return call(function, *arguments, repeats=1)


def python(*arguments, repeats=3, executable=sys.executable):
    """The memory is that of the largest single process."""
    costs = []
    for _ in range(repeats):
        command = [sys.executable, "-S", "-c", _GO_BETWEEN, executable, *map(str, arguments)]
        seconds, megabytes, status = map(float, subprocess.run(command, capture_output=True, check=True).stdout.split())
        if status:
            raise SystemExit(f"failed: {arguments}")
        costs.append(Cost(seconds, megabytes))
    return min(costs)


def command(*arguments, repeats=3):
    return python("-m", "fourslices", *arguments, repeats=repeats)


def earlier_command(*arguments, repeats=3):
    """The same, in the release whose Python is named by EARLIER, if one is."""
    if executable := os.environ.get("EARLIER"):
        return python("-m", "fourslices", *arguments, repeats=repeats, executable=executable)
    return None
