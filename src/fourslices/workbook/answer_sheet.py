"""The first sheet: the inputs, and the answer beside them."""

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import IF
from fourslices.model.blocks import Model
from fourslices.report.tables import NOTES, RESULTS
from fourslices.study.spec import GROUPS
from fourslices.xlsx.sheet import Sheet

_RIGHT = 5
_ROW_HEIGHT = 17


def shown(key: str, source: Expr, kind: str) -> Block:
    """A cell that repeats what is worked out elsewhere."""
    return Block(f"shown_{key}", "", kind, source.shape, source=source)


def answer(m: Model, lines: int) -> Sheet:
    sheet = Sheet("Answer", [32, 17, 17, 3, 40, 21, 21])
    sheet.put(1, 1, m["title"], "input_title")
    sheet.merge(1, 1, 1, 7)
    sheet.heights[1] = 28
    sheet.text(
        2,
        1,
        "Type in the shaded, boxed cells: every sheet follows. The difference is always treatment minus control.",
        "note",
    )
    last = max(_add_inputs(sheet, m), _add_answer(sheet, m)) + 2
    for key in filter(m.__contains__, NOTES):
        sheet.put(last, 1, m[key], "paragraph")
        sheet.merge(last, 1, 1, 7)
        last += 1
    sheet.put(last, 1, m["source"], "paragraph")
    sheet.merge(last, 1, 3, 7)
    sheet.heights |= dict.fromkeys(range(6, last), _ROW_HEIGHT)
    if lines > 1:
        # Otherwise the names' row is left to grow by itself when a longer name is typed.
        sheet.heights[5] = _ROW_HEIGHT * lines
        sheet.heights |= {
            each.area.row: _ROW_HEIGHT * (1 + lines // 2) for each in sheet.placed if each.block.key in NOTES[:2]
        }
    return sheet


def _add_inputs(sheet: Sheet, m: Model) -> int:
    row = 4
    for title, keys in (
        ("Data", ("label", "successes", "trials")),
        ("Prior (1 and 1 is flat)", ("prior_a", "prior_b")),
        ("Grid" if m.design.prior == "table" else "Grid (empty is automatic)", ("grid_start", "grid_step")),
    ):
        if f"treatment_{keys[0]}" in m:
            sheet.header(row, 1, title, "Treatment", "Control")
            for offset, key in enumerate(keys, 1):
                sheet.text(row + offset, 1, m[f"treatment_{key}"].label)
                for column, block in enumerate(m.pair(key), 2):
                    sheet.put(row + offset, column, block, "input")
            row += len(keys) + 2
    sheet.header(row, 1, "Settings", "", "")
    for key in ("prior_equal", "level", "threshold", "margin", "lower_is_better"):
        if key in m:
            row += 1
            sheet.text(row, 1, m[key].label)
            sheet.put(row, 2, m[key], "input")
    row += 2
    sheet.header(row, 1, "A subset of the grid", "From", "To")
    for role in GROUPS:
        row += 1
        sheet.text(row, 1, f"{role.title()} proportion")
        for column, end in enumerate(("from", "to"), 2):
            sheet.put(row, column, m[f"subset_{role}_{end}"], "input")
    sheet.text(row + 1, 1, m["subset_probability"].label)
    sheet.put(row + 1, 2, m["subset_probability"], "total")
    return row + 1


def _add_answer(sheet: Sheet, m: Model) -> int:
    sheet.header(4, _RIGHT, "Answer", "Checks failed")
    sheet.put(4, _RIGHT + 2, m["checks_failed"], "column")
    sheet.put(5, _RIGHT, m["answer"], "answer")
    sheet.merge(5, _RIGHT, 5, 3)
    sheet.put(10, _RIGHT, m["caution"], "caution")
    sheet.merge(10, _RIGHT, 2, 3)
    table, row = RESULTS.within(m), 12
    sheet.text(row, _RIGHT, table.title, "heading")
    for column, name in enumerate(table.columns, _RIGHT + 1):
        leads = m["grid_is_fixed"].equals(int(name == "Grid"))
        sheet.put(row, column, shown(f"heading_{column}", IF(leads, f"{name} (leads)", name), "text"), "column")
    for label, keys in table.rows:
        row += 1
        sheet.text(row, _RIGHT, label)
        for column, key in enumerate(keys, _RIGHT + 1):
            if key:
                # The grid's means stay where the chapter has them, beside the posterior.
                sheet.put(row, column, shown(key, m[key], "amount") if m[key].kind == "term" else m[key])
    return row
