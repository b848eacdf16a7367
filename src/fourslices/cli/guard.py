"""What holds for every command, so that none can forget it."""

import glob
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from fourslices.errors import ON_COMMAND_LINE, InputError
from fourslices.files.writing import SPREADSHEETS, is_lock, protecting

_WRITTEN = ("output", "repair", "feedback", "file")
"""The parameters that say where to write. Every other one that names a file is there to be read."""


def guarded(command: click.Command) -> Callable[..., None]:
    """Lists of files lose their lock files, no file given is replaced, and errors name the command's options."""
    callback = command.callback
    assert callback is not None
    read = [each for each in command.params if each.name not in _WRITTEN and _names_a_file(each)]

    def run(**arguments: Any) -> None:
        token = ON_COMMAND_LINE.set(True)
        try:
            given: list[Path] = []
            for parameter in read:
                name = str(parameter.name)
                if parameter.nargs == -1:
                    arguments[name] = _documents(arguments[name])
                    given += _with_contents(arguments[name])
                elif arguments[name]:
                    given += arguments[name] if parameter.multiple else [arguments[name]]
            with protecting(given):
                callback(**arguments)
        finally:
            ON_COMMAND_LINE.reset(token)

    return run


def _names_a_file(parameter: click.Parameter) -> bool:
    return isinstance(parameter.type, click.Path) or (parameter.metavar or parameter.name) in ("FILE", "STUDY", "study")


def _documents(paths: tuple[Path, ...]) -> tuple[Path, ...]:
    named = expanded(paths) if os.name == "nt" else paths
    documents = tuple(path for path in named if not is_lock(path))
    if paths and not documents:
        raise InputError(f"{paths[0]} is a lock file, left beside an open document. Give the document itself.")
    return documents


def expanded(paths: Iterable[Path]) -> Iterator[Path]:
    """Windows shells leave patterns to the program."""
    for path in paths:
        matches = [] if path.exists() else glob.glob(str(path.expanduser()), recursive=True)  # noqa: PTH207
        yield from sorted(map(Path, matches)) or [path]


def _with_contents(paths: Iterable[Path]) -> Iterator[Path]:
    """A folder stands for the workbooks in it too."""
    for path in paths:
        yield path
        if path.is_dir():
            yield from (each for each in path.rglob("*") if each.suffix.lower() in SPREADSHEETS)
