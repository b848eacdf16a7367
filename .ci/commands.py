"""Run every command of the installed program once, as a user would, in an empty folder."""

import contextlib
import os
import shlex
import subprocess
import tempfile
import zipfile
from pathlib import Path

import openpyxl

import fourslices as fs
from fourslices.cli.app import app

NAME = "Zoë Łoś"
untried = set(app.commands)


def run(line, status=0):
    """Give what the command printed."""
    print("fourslices", ascii(line)[1:-1], flush=True)
    arguments = shlex.split(line)
    untried.discard(arguments[0])
    done = subprocess.run(["fourslices", *arguments], capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == status and "Traceback" not in done.stderr, ascii(done)
    return done.stdout


def build_and_audit():
    run(f"new étude.toml topic21 --treatment-label '{NAME}'")
    assert NAME in run("show étude.toml")
    run("build étude.toml -o étude.xlsx")
    run("audit étude.xlsx -o report.xlsx")
    # Windows replaces no file that is still open.
    assert fs.audit("étude.xlsx").passed
    fs.analyse("topic21").to_excel("étude.xlsx")

    workbook = openpyxl.load_workbook("étude.xlsx")
    sheet, cells = next(workbook.defined_names["slice_product"].destinations)
    workbook[sheet][cells][1][1].value = 0.5
    workbook.save("broken.xlsx")
    run("audit broken.xlsx --repair mended.xlsx", status=1)
    run("audit mend*.xlsx" if os.name == "nt" else "audit mended.xlsx")


def typeset():
    for suffix in ("pdf", "html", "docx"):
        run(f"handout étude.toml -o handout.{suffix}")
    run("handout étude.toml --only posterior -o posterior.png")


def set_and_mark():
    Path("roster.csv").write_text(f"name\n{NAME}\nBo Lee\n", "utf-8")
    run("exercise topic21 --roster roster.csv -o week8")
    with zipfile.ZipFile("returned.zip", "w") as returned:
        for path in Path("week8").glob("*.xlsx"):
            returned.write(path, path.name)
    marks = run("mark week8 returned.zip -o marks.xlsx --feedback pages")
    assert NAME in marks and "unreadable" not in marks, ascii(marks)


def batch():
    """There are rows enough to be shared between two processes."""
    Path("rates.csv").write_text("study,successes,trials\n" + "".join(f"No. {at},{at},99\n" for at in range(80)))
    run("batch rates.csv --jobs 2 -o rates")
    assert len(list(Path("rates").glob("*.xlsx"))) == 81


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        build_and_audit()
        typeset()
        set_and_mark()
        batch()
        run("plan --treatment-rate 2.4% --control-rate 2% -o plan.xlsx")
    assert not untried, f"add these commands here: {untried}"
