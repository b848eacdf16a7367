"""Real spreadsheet programs, and edits to a workbook as a person or a script would make them."""

import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from python_calamine import CalamineWorkbook

_SETTINGS = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop></item>
<item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale" oor:op="fuse"><value>{locale}</value></prop></item>
</oor:items>"""


def some(cases, every):
    """One in `every` of the slow cases, or all of them when THOROUGH is set, as it is in CI."""
    return list(cases)[:: 1 if os.environ.get("THOROUGH") else every]


def program(*names):
    """In CI a missing program is a failure; elsewhere its tests skip."""
    if os.environ.get("WITHOUT_PROGRAMS"):
        pytest.skip("only the quick tests were asked for")
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")


def libreoffice(paths, folder, locale="en-US", to="xlsx"):
    """Recalculate each file from scratch, and save it in `folder`."""
    profile = folder / "profile"
    if not profile.exists():
        (profile / "user").mkdir(parents=True)
        (profile / "user" / "registrymodifications.xcu").write_text(_SETTINGS.format(locale=locale))
    command = [program("soffice"), f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", to]
    subprocess.run([*command, "--outdir", folder, *paths], check=True, capture_output=True)
    return [folder / f"{path.stem}.{to}" for path in paths]


def gnumeric(paths, folder):
    folder.mkdir(exist_ok=True)
    for path in paths:
        subprocess.run([program("ssconvert"), "--recalc", path, folder / path.name], check=True, capture_output=True)
    return [folder / path.name for path in paths]


PROGRAMS = {
    "libreoffice": libreoffice,
    "libreoffice-german": lambda paths, folder: libreoffice(paths, folder, "de-DE"),
    "gnumeric": gnumeric,
}


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def save_parts(parts, path):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return path


def named_cell(workbook, name):
    sheet, cells = next(iter(workbook.defined_names[name].destinations))
    return workbook[sheet][cells.replace("$", "").partition(":")[0]]


def retype(source, target, **inputs):
    """Type into the named cells. openpyxl drops every stored value as it saves."""
    workbook = openpyxl.load_workbook(source)
    for name, value in inputs.items():
        named_cell(workbook, name).value = value
    workbook.save(target)
    return Path(target)


class Stored:
    """A workbook's stored values by defined name, through a reader that is not the package's."""

    def __init__(self, path):
        book = CalamineWorkbook.from_path(path)
        self.sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
        parts = parts_of(path)
        self.names = dict(
            re.findall(r'<definedName [^>]*?name="(\w+)"[^>]*>([^<]*)<', parts["xl/workbook.xml"].decode())
        )
        self.errors = sum(data.count(b't="e"') for name, data in parts.items() if name.startswith("xl/worksheets/"))

    def __call__(self, name):
        sheet, _, cells = self.names[name].rpartition("!")
        left, top, right, bottom = openpyxl.utils.range_boundaries(cells)
        rows = self.sheets[sheet.replace("&apos;", "").strip("'")][top - 1 : bottom]
        block = [row[left - 1 : right] or [""] for row in rows] or [[""]]
        return block[0][0] if (top, left) == (bottom, right) else np.array(block)
