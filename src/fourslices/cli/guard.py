"""What holds for every command."""

import glob
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import click
from click.core import ParameterSource

from fourslices.cli.output import tell
from fourslices.errors import ON_COMMAND_LINE, InputError
from fourslices.files.writing import GIVEN, is_lock
from fourslices.study.clashes import refuse_clashes, refuse_idle

INTERRUPTED = 130
"""The shell's status for Ctrl+C. click's own is 1, which here means that faults were found."""


class GuardedCommand(click.Command):
    """A command that runs under the rules that all of ours share.

    Options that do not go together are refused, lists of files lose their lock files, no file that is read is
    replaced, and errors name the command's options.
    """

    def invoke(self, ctx: click.Context) -> None:
        spelling, given = ON_COMMAND_LINE.set(True), GIVEN.set(set())
        try:
            refuse_clashes(typed := typed_names())
            refuse_idle({f"{name} for {self.name}" for name in typed}, [*filter(ctx.params.get, typed)])
            if files := ctx.params.get("files"):
                ctx.params["files"] = _documents(files)
            super().invoke(ctx)
        except KeyboardInterrupt:
            tell("\nStopped. No file was left half written.")
            sys.exit(INTERRUPTED)
        finally:
            ON_COMMAND_LINE.reset(spelling)
            GIVEN.reset(given)


def typed_names() -> set[str]:
    """All that the running command was given, by the names in the table of clashes."""
    context = click.get_current_context()
    names = {name for name in context.params if context.get_parameter_source(name) is ParameterSource.COMMANDLINE}
    return names | {"table file"} if "prior_table" in names else names


def _documents(paths: tuple[Path, ...]) -> tuple[Path, ...]:
    named = expanded(paths) if os.name == "nt" else paths
    documents = tuple(path for path in named if not is_lock(path))
    if not documents:
        raise InputError(f"{paths[0]} is a lock file, left beside an open document. Give the document itself.")
    return documents


def expanded(paths: Iterable[Path]) -> Iterator[Path]:
    """Expand patterns such as *.xlsx, which Windows' shells leave to the program."""
    for path in paths:
        matches = [] if path.exists() else glob.glob(str(path.expanduser()), recursive=True)  # noqa: PTH207
        yield from sorted(map(Path, matches)) or [path]
