"""The arguments and options that several commands share."""

from pathlib import Path

import click

OUTPUT = Path("output")
STUDIES = (
    "STUDY is a TOML study file, a fourslices workbook, or a template: chapter8 (the default), topic21, "
    "one-proportion, testing-prior, ab-test, clinical-trial, great, by-hand or own-counts. Options override it."
)
PATH = click.Path(path_type=Path, readable=False)

study_argument = click.argument("study", required=False)
files_argument = click.argument("files", metavar="FILE...", nargs=-1, required=True, type=PATH)
output_option = click.option("-o", "--output", type=PATH, help="Where to write.")
force_option = click.option("--force", is_flag=True, help="Replace files even if someone has edited them.")
theme_option = click.option("--theme", metavar="FILE", type=PATH, help="Fonts and colours, in TOML.")
json_option = click.option("--json", is_flag=True, help="Print the results as JSON.")
paper_option = click.option("--paper", metavar="a4|letter", help="The page size. The default is a4.")
