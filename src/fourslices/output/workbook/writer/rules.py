"""What reacts to typing: the inputs' validation and prompts, and the conditional formats."""

from functools import cache
from typing import Any

from openpyxl.formatting.rule import Rule
from openpyxl.styles import Border, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from fourslices.files.areas import Area
from fourslices.formula.inputs import Input
from fourslices.output.figures import PERCENTAGES, TIERS, decimals, decimals_format
from fourslices.output.theme import Theme
from fourslices.output.workbook.writer.sheet import Sheet

_FIRST_FORMAT_ID = 300
_FORMATS = [decimals_format(digits, kind) for kind in ("", *PERCENTAGES) for digits in range(-1, 14)]
_INKS = {"alarm": "alarm", "underlined": "alarm", "faint": "muted", "blank": "paper"}
_NUDGE = 1e-12
"""Validation has only closed ranges, so an open end is moved in by this much."""


def add_rules(page: Worksheet, sheet: Sheet, theme: Theme) -> None:
    """Add each input's validation, a format for each cell that goes by its own size, and the sheet's highlights."""
    homes = {each.block.key: each.area for each in sheet.placed}
    own_size: dict[str, list[str]] = {}
    for placed in sheet.placed:
        if (declared := placed.block.declared) and not declared.fixed:
            _validate(page, placed.area, declared, homes.get(declared.choices_from))
        if placed.size is None and len(TIERS.get(placed.kind, ())) > 1:
            own_size.setdefault(placed.kind, []).append(placed.area.cells())
    for kind, cells in own_size.items():
        tests: list[Any] = [("equal", ["0"], decimals(kind, 0))]
        tests += [("notBetween", [f"{-above:G}", f"{above:G}"], digits) for above, digits in TIERS[kind]]
        for operator, bounds, digits in tests:
            style = _style((), decimals_format(digits, kind), 0, theme)
            rule = Rule("cellIs", operator=operator, formula=bounds, stopIfTrue=True, dxf=style)
            page.conditional_formatting.add(" ".join(cells), rule)
    for each in sheet.highlights:
        style = _style(each.looks, each.number_format, each.heat, theme)
        rule = Rule("expression", formula=[each.test], stopIfTrue=True, dxf=style)
        page.conditional_formatting.add(" ".join(area.cells() for area in each.areas), rule)


def _validate(page: Worksheet, area: Area, declared: Input, choices: Area | None) -> None:
    rule = DataValidation(
        allow_blank=declared.optional, error=f"Type {declared.expectation}. {declared.advice}".strip()
    )
    if choices:
        rule.type, rule.error = "list", "Choose one from the list."
        rule.formula1 = choices._replace(row=choices.row + 1, rows=choices.rows - 1).cells("$")
    elif declared.choices:
        rule.type, rule.formula1 = "list", f'"{",".join(declared.choices)}"'
    elif declared.kind == "text":
        rule.error = "Type some text."
    else:
        rule.type, rule.operator = "whole" if declared.whole else "decimal", "between"
        rule.formula1 = f"{declared.low + _NUDGE if declared.open_low else declared.low:.15G}"
        rule.formula2 = f"{declared.high - _NUDGE if declared.open_high else declared.high:.15G}"
    rule.errorTitle, rule.promptTitle, rule.prompt = "Not a valid input", declared.label[:32], declared.prompt
    rule.showErrorMessage = rule.showInputMessage = True
    rule.add(area.cells())
    page.add_data_validation(rule)


@cache
def _style(looks: tuple[str, ...], number_format: str | None, heat: float, theme: Theme) -> DifferentialStyle:
    style, colours = DifferentialStyle(), theme.colours
    if number_format:
        style.numFmt = NumberFormat(_FIRST_FORMAT_ID + _FORMATS.index(number_format), number_format)
    if looks:
        colour = next((colours[_INKS[look]] for look in looks if look in _INKS), None)
        style.font = Font(
            bold="faint" not in looks, color=colour, underline="single" if "underlined" in looks else None
        )
    if "diagonal" in looks:
        side = Side("thin", colours["ink"])
        style.border = Border(side, side, side, side)
    fill = next((colours[f"{look}_fill"] for look in ("alarm", "diagonal") if look in looks), None)
    if fill or heat:
        ends = zip(bytes.fromhex(colours["paper"]), bytes.fromhex(colours["heat"]), strict=True)
        style.fill = PatternFill(
            bgColor=fill or bytes(round(low + heat * (high - low)) for low, high in ends).hex().upper()
        )
    return style
