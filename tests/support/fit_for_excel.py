"""What Excel rejects or computes differently, as far as the written file shows it."""

import json
import re
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import openpyxl
from openpyxl.worksheet.cell_range import CellRange

from support.programs import parts_of, program

ALLOWED = set(
    re.findall(
        r"\w+",
        "ABS ADDRESS AND ASIN ASINH AVERAGE BETADIST BETAINV CHAR CHOOSE COLUMNS COS COSH COUNT COUNTA EXP FIXED "
        "GAMMALN HYPERLINK IF SUBSTITUTE "
        "INDEX INT ISNUMBER LN LOG10 LOWER MAX MEDIAN MIN MMULT NORMSDIST NORMSINV OR PI PRODUCT ROUND ROWS "
        "SIGN SIN SINH SMALL SQRT STDEV SUM SUMIF SUMPRODUCT",
    )
)
TAKE_RANGES = set(
    re.findall(r"\w+", "AVERAGE COLUMNS COUNT COUNTA INDEX MAX MEDIAN MIN MMULT PRODUCT ROWS SMALL STDEV SUM SUMIF")
)


def assert_fit_for_excel(path):
    trees = {name: ElementTree.fromstring(data) for name, data in parts_of(path).items()}
    book = trees["xl/workbook.xml"]
    assert all(len(sheet.get("name")) <= 31 for sheet in book.iterfind(".//{*}sheet"))
    for name in book.iterfind(".//{*}definedName"):
        assert re.fullmatch(r"_xlnm\.\w+|(?![a-z]{1,3}\d+$|r\d*c?\d*$|c\d*$)[a-z]\w+", name.get("name"))
    ranges = {name.get("name") for name in book.iterfind(".//{*}definedName") if ":" in name.text}
    styles = len(trees["xl/styles.xml"].find("{*}cellXfs"))
    for sheet in (tree for name, tree in trees.items() if re.fullmatch(r"xl/worksheets/sheet\d+.xml", name)):
        cells = sheet.findall(".//{*}c")
        order = [openpyxl.utils.coordinate_to_tuple(cell.get("r")) for cell in cells]
        assert order == sorted(set(order))
        for cell in cells:
            formula, value = cell.find("{*}f"), cell.findtext("{*}v")
            assert int(cell.get("s")) < styles
            if value is not None and cell.get("t") != "str":
                assert float(value) == 0 or 2.2e-308 < abs(float(value)) < 1e308
            if formula is not None:
                assert value is not None and not formula.attrib and len(formula.text) < 1200
                assert_formula_is_safe(formula.text, ranges)
        merges = [CellRange(each.get("ref")) for each in sheet.iterfind(".//{*}mergeCell")]
        assert all(first.isdisjoint(second) for first, second in combinations(merges, 2))
        spans = [(int(each.get("min")), int(each.get("max"))) for each in sheet.iterfind(".//{*}col")]
        assert all(first[1] < second[0] for first, second in combinations(spans, 2))
        for rule in sheet.iterfind(".//{*}dataValidation"):
            assert (
                rule.get("showErrorMessage") == "1"
                and len(rule.get("error")) <= 255
                and len(rule.get("errorTitle")) <= 32
            )
    for chart in (tree for name, tree in trees.items() if name.startswith("xl/charts/chart")):
        assert [each.get("val") for each in chart.iterfind(".//{*}plotArea/*/{*}delete")] == ["0", "0"]
        assert all(each.find("{*}numCache") is not None for each in chart.iterfind(".//{*}numRef"))
        assert chart.find("{*}roundedCorners").get("val") == "0"


def assert_formula_is_safe(formula, ranges):
    """`ranges` holds the defined names of more than one cell."""
    literals = re.findall(r'"([^"]*)"', formula)
    assert all(len(text) <= 255 for text in literals), formula
    # A criterion, a format or a number in quotes is read by the user's locale. A sentence is only shown.
    assert not any(re.search(r"\d\.\d", text) and not re.search(r"[a-z] [a-z]", text) for text in literals), formula
    bare = re.sub(r'"[^"]*"', "", formula)
    assert set(re.findall(r"([A-Z][A-Z0-9.]*)\(", bare)) <= ALLOWED, formula
    # Each range becomes @, and then each bracket, from the inside out, becomes the kind of thing that it gives.
    bare = re.sub(r"('[^']*'!)?[\w$:!]+", lambda term: "@" if ":" in term[0] or term[0] in ranges else term[0], bare)
    while call := re.search(r"([A-Z][A-Z0-9.]*)?\(([^()]*)\)", bare):
        name, inside = call.groups()
        if name not in (None, "SUMPRODUCT"):
            holding = {each for each in inside.split(",") if "@" in each}
            assert holding <= ({"@"} if name in TAKE_RANGES else set()), f"{name} needs array entry in {formula}"
        gives_range = "@" in inside and name in (None, "MMULT")
        bare = bare[: call.start()] + ("@" if gives_range else "1") + bare[call.end() :]
    assert "@" not in bare, f"a range stands for one value in {formula}"


def validator_errors(path):
    """What the Open XML SDK objects to, but for openpyxl's order of children inside <font>, which Excel accepts."""
    run = subprocess.run([program("ooxml-validator"), path], capture_output=True, check=False)
    return [error for error in json.loads(run.stdout)["errors"] if not re.search(r"x:font\[\d+\]$", error["xPath"])]
