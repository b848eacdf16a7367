"""What the user says that a result is, or that the prior is, held against what the cells compute."""

from collections.abc import Sequence

import numpy as np

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.findings import Expected
from fourslices.auditing.handmade.counts import AxisCounts
from fourslices.auditing.handmade.figures import common_rounding, likelihood, out_of_proportion
from fourslices.auditing.handmade.quantities import Quantity, probability
from fourslices.auditing.handmade.tables import ModelTable
from fourslices.errors import bad, option, suggest
from fourslices.files.areas import Area
from fourslices.files.references import area_of
from fourslices.study import spelling
from fourslices.study.limits import Options
from fourslices.study.options import without_data

PRIOR_OPTIONS = {"prior", "treatment_prior", "control_prior", "prior_equal", "prior_table", "prior_weights"}
_BOUNDS = {"above", "threshold", "margin", "ratio_threshold"}
RESULT_OPTIONS = {*_BOUNDS, "level", "lower_is_better"}


def named_results(expected: Expected, groups: int, treatment: int = 0) -> dict[str, Quantity]:
    """The grid's results by their names, where `treatment` is the treatment's axis."""
    given = {key: spelling.number(key, str(value)) for key, value in expected.options.items() if key in _BOUNDS}
    t, c = "xy"[treatment], "yx"[treatment]
    variable = f"{t} - {c}" if groups == 2 else "x"
    if groups == 1:
        above = given.get("above", 0.5)
        found = {"p_above": probability("x", ">", above), "p_below": probability("x", "<", above)}
        found["mean"] = Quantity("mean")
    else:
        signs = {"p_higher": ">", "p_equal": "=", "p_lower": "<"}
        found = {name: probability(variable, sign) for name, sign in signs.items()}
        found |= {"treatment_mean": Quantity("mean", t), "control_mean": Quantity("mean", c)}
        if (threshold := given.get("threshold")) is not None:
            found["p_at_least"] = probability(variable, "≥", threshold)
            found["p_at_most"] = probability(variable, "≤", threshold)
        if margin := given.get("margin"):
            found["p_below_margin"] = probability(variable, "<", -margin)
            found["p_within"] = Quantity("probability", variable, -margin, margin)
            found["p_above_margin"] = probability(variable, ">", margin)
        if ratio := given.get("ratio_threshold"):
            found["p_ratio_at_least"] = probability(f"{t} / {c}", "≥", ratio)
    found["interval_low"] = Quantity("quantile", variable, share=(1 - expected.level) / 2)
    found["interval_high"] = Quantity("quantile", variable, share=(1 + expected.level) / 2)
    return found


def claimed_cells(expected: Expected, sheets: Sequence[str], groups: int) -> dict[Area, str]:
    """The name that the user gave to each cell. A cell with no sheet is on the only sheet."""
    found = {}
    known = [*named_results(expected, groups), "prior"]
    for written, name in expected.cells.items():
        sheet, _, cell = written.rpartition("!")
        sheet, area = sheet.strip("'") or (sheets[0] if len(sheets) == 1 else ""), area_of(cell)
        if area is None or sheet not in sheets:
            raise bad(option("expect"), written, f"give a cell with its sheet, such as {sheets[0]}!B61.")
        if name not in known:
            raise bad(option("expect"), name, suggest(name, known))
        found[Area(sheet, area.row, area.column)] = name
    return found


def true_value(quantity: Quantity, table: ModelTable) -> float:
    return float(quantity.of(table.models, table.values[:, None] / table.values.sum())[0])


def shows(calc: Calculation, area: Area, quantity: Quantity, table: ModelTable) -> bool:
    """Whether a cell has the quantity's value now, or a percentage of it, within the rounding of both."""
    number, right = calc.read(area).numbers, true_value(quantity, table)
    slack = min(common_rounding(number), 0.005 * max(1, number.item())) + 1e-9
    return any(abs(number - scale * right) <= slack + scale * table.rounding.sum() for scale in (1, 100))


def has_stated_prior(matched: Sequence[AxisCounts], options: Options) -> bool | None:
    """Whether a posterior is the likelihood of the counts given, times the prior given. None if none is given."""
    if not (chosen := {key: options[key] for key in options.keys() & PRIOR_OPTIONS}):
        return None
    from fourslices.model.solve import solve

    if not matched or any(len(axis.posterior.axes) != len(matched) for axis in matched):
        return False
    table = matched[0].posterior
    models = table.models[:, [axis.index for axis in matched]]
    lines, places = zip(*(np.unique(each.round(9), return_inverse=True) for each in models.T), strict=True)
    grids = [",".join(map(str, each)) for each in lines]
    keys = {"treatment_grid": grids[0], "control_grid": grids[1]} if grids[1:] else {"counts": "0/0", "grid": grids[0]}
    prior = solve(without_data(keys | chosen)).values["slice_prior"]
    right = (prior[::-1] if grids[1:] else prior.ravel())[places] * likelihood(
        models, np.array([axis.pair for axis in matched])
    )
    return not out_of_proportion(table.values, right, table.rounding + 1e-12)[0].any()
