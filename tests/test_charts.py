"""Reference lines, the compared priors' chart, and what else the writer adds to a sheet."""

import numpy as np
import openpyxl
import pytest
from support.fit_for_excel import validator_errors
from support.programs import PROGRAMS, Stored, retype

import fourslices as fs
from fourslices.files.areas import Area
from fourslices.formula.expression import Values
from fourslices.formula.functions import EXP, IF, join
from fourslices.formula.inputs import Input
from fourslices.formula.scope import Scope
from fourslices.model.results.exhibit import Plot, Series
from fourslices.output.handout.charts import chart_of
from fourslices.output.theme import default_theme
from fourslices.output.workbook.writer.package import write_book
from fourslices.output.workbook.writer.sheet import Book, Sheet


def lined(mark, at=0.2, points=21):
    """A bell from -1 to 1, with a vertical line at an input and a horizontal one at 0.8."""
    scope = Scope()
    value = scope.input(Input("place", "Place", "Type a place.", low=-5, high=5))
    x = scope.constant("across", "x", np.linspace(-1, 1, points).round(9)[:, None], "axis")
    y = scope.add("bell", "y", EXP(-4 * x * x))
    shade = () if mark == "line" else (Series(x, scope.add("inside", "Inside", IF(y > 0.3, y, 0)), "shade"),)
    plot = Plot("A bell", "x", "y", (Series(x, y, mark), *shade))
    plot = plot.with_vertical(scope, value, "the threshold").with_horizontal(scope, 0.8, "The bar")
    return plot, Values(scope.register.blocks, {"place": at})


def written(path, mark, points=21):
    plot, values = lined(mark, points=points)
    sheet = Sheet("Chart", [10], charts=[(plot, Area("Chart", 1, 1, 17, 7))], grouped={21, 22})
    for column, block in enumerate(values.blocks.values(), 1):
        sheet.put(20, column, block)
    sheet.links = {"C20": "other.xlsx"}
    return write_book(Book([sheet]), path, default_theme(), values, force=True)


@pytest.mark.parametrize("name", ["libreoffice", "gnumeric"])
def test_a_vertical_line_follows_its_cell(name, tmp_path):
    path = written(tmp_path / "a.xlsx", "bars")
    places = {-0.52: [5], 0.05: [10], 1: [20], 1.2: []}
    copies = [retype(path, tmp_path / f"{at}.xlsx", place=place) for at, place in enumerate(places)]
    for copy, expected in zip(PROGRAMS[name](copies, tmp_path / "out"), places.values(), strict=True):
        stored = Stored(copy)
        assert np.flatnonzero(stored("vertical_heights") >= 0).tolist() == expected
        assert stored("vertical_name") == ("Dashed line" if expected else "Off the chart") + ": the threshold"


@pytest.mark.parametrize("mark", ["bars", "area", "line"])
def test_a_page_draws_the_lines_at_their_values(mark):
    vertical, horizontal = chart_of(*lined(mark, 0.23)).series[-2:]
    assert (vertical.x, vertical.y) == ((0.23, 0.23), (0, 1))
    assert (horizontal.x, horizontal.y) == (pytest.approx((-1, 1)), (0.8, 0.8))
    assert [each.name for each in chart_of(*lined(mark, 3)).series if each.name] == ["The bar"]


@pytest.mark.parametrize("mark", ["bars", "area", "line"])
def test_the_validator_accepts_lines_links_and_groups(mark, tmp_path):
    assert validator_errors(written(tmp_path / "a.xlsx", mark)) == []


def test_rows_are_grouped_and_a_formula_links_to_a_file(tmp_path):
    sheet = openpyxl.load_workbook(written(tmp_path / "a.xlsx", "bars")).active
    rows = [sheet.row_dimensions[row] for row in range(20, 24)]
    assert [(row.outlineLevel, row.hidden) for row in rows] == [(0, False), (1, True), (1, True), (0, False)]
    assert sheet["C20"].hyperlink.target == "other.xlsx"
    assert sheet["C20"].value.startswith("=EXP(")


def test_compared_priors_are_drawn_as_named_odds_ratios(tmp_path):
    found = fs.analyse(treatment="24/55", control="17/52", compare=[{"label": "Firm", "prior": "20,20"}])
    chart = found.plot("compared").chart
    expected = {"This study's own: 1.56": 25 / 32 / (18 / 36), "Firm: 1.28": 44 / 51 / (37 / 55)}
    assert {each.name: each.x[1] for each in chart.series if each.name} == pytest.approx(expected | {"No effect": 1})
    assert validator_errors(found.to_excel(tmp_path / "a.xlsx")) == []


def test_marks_of_xml_and_of_templates_stay_text_in_every_part(tmp_path):
    text, scope = """<a & "b"> {0} {{c}} 5%b %d""", Scope()
    typed = scope.input(Input("typed", text, text, "text"))
    x = scope.constant("across", "x", [[1], [2]])
    said = scope.text("said", "Said", join(text, typed, x))
    plot = Plot(text, text, text, (Series(said, x, "bars", text),))
    sheet = Sheet("R&D's", [10], charts=[(plot, Area("R&D's", 5, 1, 9, 5))], links={"A1": "a&b.xlsx"})
    for column, block in enumerate((typed, x, said), 1):
        sheet.put(column, column, block)
    values = Values(scope.register.blocks, {"typed": text})
    path = write_book(Book([sheet]), tmp_path / "a.xlsx", default_theme(), values, force=True)
    page, stored = (openpyxl.load_workbook(path, data_only=only)["R&D's"] for only in (False, True))
    assert page["C4"].value == '="{}"&typed&$B3'.format(text.replace('"', '""'))
    assert (stored["A1"].value, stored["C4"].value) == (text, f"{text}{text}2")
    assert page.data_validations.dataValidation[0].prompt == text and page["A1"].hyperlink.target == "a&b.xlsx"
    (chart,) = page._charts
    assert chart.title.tx.rich.p[0].r[0].t == chart.series[0].tx.v == text
    assert [point.v for point in chart.series[0].cat.strRef.strCache.pt] == [f"{text}{text}{row}" for row in (1, 2)]
