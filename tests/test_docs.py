"""Each page's examples run in order, in an empty folder."""

import re
import shlex
from pathlib import Path

import pytest
from support.figures import ROOT

from fourslices.output.summary import LISTS, SINGLE, TABLES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, cli, capsys):
    text = page.read_text("utf-8")
    for language, detail, code in re.findall(r"^```(\w+) ?(.*)\n((?s:.*?))^```", text, re.M):
        if language == "sh":
            for line in code.splitlines():
                run = cli(*shlex.split(line)[1:])
                assert run.status == int(detail.removeprefix("status=") or 0), run.err
        elif language == "python":
            exec(code, {})
        elif language == "text":
            assert capsys.readouterr().out.split() == code.split()
        elif detail:
            Path(detail).write_text(code, "utf-8")
    assert [link for link in re.findall(r"\]\(([^)#]+)", text) if not (page.parent / link).exists()] == []


def test_the_reference_lists_every_result():
    text = (ROOT / "docs" / "reference.md").read_text("utf-8")
    assert [key for key in (*SINGLE, *LISTS, *TABLES) if f"`{key}`" not in text] == []
