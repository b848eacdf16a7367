"""The command that sizes a study."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from fourslices.cli.common import force_option, json_option, output_option
from fourslices.cli.guard import GuardedCommand
from fourslices.cli.output import print_json, tell


@click.command(cls=GuardedCommand)
@click.option("--treatment-rate", metavar="RATE", required=True, help="The true rate that you expect, such as 2.4%.")
@click.option("--control-rate", metavar="RATE", required=True, help="The same, for the control.")
@click.option("--power", metavar="P", default="80%", help="The chance of success to aim for. The default is 80%.")
@click.option("--planned", metavar="N", help="Trials in each group, for the chance of success at that size.")
@click.option("--bar", metavar="P", default="95%", help="The probability to end over. The default is 95%.")
@click.option("--threshold", metavar="X", default="0", help="The difference to be on the better side of.")
@click.option("--lower-is-better", is_flag=True, help="The counted event is bad, such as a death.")
@json_option
@output_option
@force_option
def plan(json: bool, output: Path | None, force: bool, **options: Any) -> None:
    """Find how many trials a study needs, before it starts.

    \b
    fourslices plan --treatment-rate 2.4% --control-rate 2%
    fourslices plan --treatment-rate 75% --control-rate 50% --planned 60 -o plan.xlsx
    """
    from fourslices.api import planning

    found = planning.plan(**options)
    if output:
        tell(f"Wrote {found.to_excel(output, force=force)}")
    if json:
        print_json(asdict(found))
    else:
        print(found)
