"""What reacts to typing: the inputs' validation, and the conditional formats."""

from functools import cache

from openpyxl.formatting.rule import ColorScale, FormatObject, Rule
from openpyxl.styles import Border, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from fourslices.model.inputs import RANGES
from fourslices.model.slices import SLICES
from fourslices.report.figures import TIERS, decimals, decimals_format, size_key
from fourslices.report.theme import Theme
from fourslices.xlsx.sheet import Area, Placed, Sheet, letters

_FIRST_FORMAT_ID = 300


def add_rules(page: Worksheet, sheet: Sheet, theme: Theme) -> None:
    own_size: dict[str, list[str]] = {}
    for placed in sheet.placed:
        key = placed.block.key
        if placed.block.is_input:
            _validate(page, placed)
        if source := size_key(key, placed.kind):
            _follow_size(page, placed, source, theme)
        elif len(TIERS.get(placed.kind, ())) > 1:
            own_size.setdefault(placed.kind, []).append(placed.area.cells())
        if key == "slice_posterior":
            ends = [FormatObject("num", 0), FormatObject("max")]
            heat = Rule("colorScale", colorScale=ColorScale(ends, [theme.colours["paper"], theme.colours["heat"]]))
            page.conditional_formatting.add(placed.area.cells(), heat)
        if key == "answer":
            alarm = DifferentialStyle(
                Font(color=theme.colours["alarm"]), fill=PatternFill(bgColor=theme.colours["alarm_fill"])
            )
            page.conditional_formatting.add(
                placed.area.cells(), Rule("expression", formula=["checks_failed>0"], dxf=alarm)
            )
    for kind, cells in own_size.items():
        tests = [("equal", ["0"], decimals(kind, 0))]
        tests += [("notBetween", [f"{-above:G}", f"{above:G}"], digits) for above, digits in TIERS[kind]]
        for operator, bounds, digits in tests:
            rule = Rule("cellIs", operator=operator, formula=bounds, stopIfTrue=True, dxf=_style(digits))  # type: ignore[arg-type]
            page.conditional_formatting.add(" ".join(cells), rule)
    for body in sheet.to_fill:
        page.conditional_formatting.add(
            body.cells(), Rule("expression", formula=[_on_diagonal(body)], dxf=_style(None, theme))
        )


def _validate(page: Worksheet, placed: Placed) -> None:
    word = placed.block.key.rpartition("_")[2]
    if word == "better":
        rule = DataValidation("list", '"yes,no"', error="Choose yes or no.")
    elif word in RANGES:
        kind, low, high, message = RANGES[word]
        rule = DataValidation(kind, f"{low:.15G}", f"{high:.15G}", operator="between", error=message)  # type: ignore[arg-type]
    else:
        return
    rule.errorTitle, rule.showErrorMessage, rule.allow_blank = "Not a valid input", True, word in ("start", "step")
    rule.add(placed.area.cells())
    page.add_data_validation(rule)


def _on_diagonal(body: Area) -> str:
    return f"${letters(body.column - 1)}{body.row}={letters(body.column)}${body.row - 1}"


def _follow_size(page: Worksheet, placed: Placed, size: str, theme: Theme) -> None:
    """LibreOffice applies only the first rule that holds, so the diagonal's rules carry the number format too."""
    is_body = placed.kind in SLICES and placed.block.key.startswith("slice_")
    for above, digits in TIERS[placed.kind]:
        test = f"{size}>{above:G}"
        rules = [(f"AND({test},{_on_diagonal(placed.area)})", _style(digits, theme))] if is_body else []
        for formula, style in [*rules, (test, _style(digits))]:
            page.conditional_formatting.add(placed.area.cells(), Rule("expression", formula=[formula], dxf=style))


@cache
def _style(digits: int | None, diagonal: Theme | None = None) -> DifferentialStyle:
    style = DifferentialStyle()
    if digits is not None:
        style.numFmt = NumberFormat(_FIRST_FORMAT_ID + digits, decimals_format(digits))
    if diagonal:
        side = Side("thin", diagonal.colours["ink"])
        style.font, style.border = Font(bold=True), Border(side, side, side, side)
    return style
