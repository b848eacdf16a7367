"""The commands. Each imports its libraries when it runs, so that help is quick."""

import gc
import io
import os
import signal
import sys
import warnings

import click

from fourslices import __version__
from fourslices.cli import analysing, auditing, batches, handouts, planning, teaching
from fourslices.cli.output import tell
from fourslices.errors import InputError


@click.group(
    commands=[
        analysing.build,
        analysing.show,
        analysing.new,
        planning.plan,
        auditing.audit,
        handouts.handout,
        teaching.exercise,
        teaching.mark,
        batches.batch,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, message="fourslices %(version)s")
def app() -> None:
    """Compare two proportions the Bayesian way, with all the work shown in a live spreadsheet.

    \b
    fourslices build --treatment 38/55 --control 17/52
    fourslices audit homework.xlsx
    fourslices handout topic21
    """


def main() -> None:
    """Run the command line. Bad input ends in a message and status 2."""
    # The few matrices here are small, and starting their thread pool slows every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and large sheets make many objects and few cycles, so collecting often, or at the end, is wasted time.
    gc.set_threshold(1_000_000, 10)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would send a pipe or a file its local code page, which lacks most names' letters.
            is_chosen = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=stream.encoding if is_chosen else "utf-8", errors="replace")
    # As with Ctrl+C, a file that is being written is then cleared away.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    warnings.showwarning = lambda message, *_, **__: tell(f"Warning: {message}")
    try:
        app(prog_name="fourslices", windows_expand_args=False)
    except (InputError, OSError) as error:
        tell(f"Error: {error}")
        sys.exit(2)
    finally:
        gc.freeze()
