"""What holds for every command, so that none can forget it."""

import glob
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse
from pathlib import Path
from typing import Any

import click

from fourslices.cli.output import tell
from fourslices.errors import ON_COMMAND_LINE, InputError
from fourslices.files.writing import is_lock, is_spreadsheet, protecting

INTERRUPTED = 130
"""The shell's status for Ctrl+C. click's own is 1, which here means that faults were found."""
_WRITTEN = ("output", "repair", "feedback", "file")
"""The parameters that say where to write. Every other one that names a file is there to be read."""


def guarded(command: click.Command) -> Callable[..., None]:
    """Wrap a command's callback.

    Lists of files lose their lock files, no file given is replaced, and errors name the command's options.
    """
    callback = command.callback
    assert callback is not None
    read = [str(each.name) for each in command.params if each.name not in _WRITTEN and _names_a_file(each)]

    def run(**arguments: Any) -> None:
        token = ON_COMMAND_LINE.set(True)
        try:
            given = []
            for name in read:
                if name == "files":
                    files = arguments[name] = _documents(arguments[name])
                    given += [*files, *_work_in(files, arguments.get("folder"))]
                elif arguments[name]:
                    given.append(arguments[name])
            with protecting(given):
                callback(**arguments)
        except KeyboardInterrupt:
            tell("\nStopped. No file was left half written.")
            sys.exit(INTERRUPTED)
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
    """Expand patterns such as *.xlsx, which Windows' shells leave to the program."""
    for path in paths:
        matches = [] if path.exists() else glob.glob(str(path.expanduser()), recursive=True)  # noqa: PTH207
        yield from sorted(map(Path, matches)) or [path]


def _work_in(folders: Iterable[Path], exercise: Path | None) -> Iterable[Path]:
    """List the workbooks in these folders that the command is there to read.

    Where an `exercise` is being marked, its own earlier mark sheets are not among them.
    """
    found = [each for folder in folders for each in folder.rglob("*") if is_spreadsheet(each)]
    if not exercise:
        return found
    from fourslices.classroom.mark_book import MarkBook

    return filterfalse(MarkBook(exercise).wrote, found)
