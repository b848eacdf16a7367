"""The grid that a student of format 1 was given under the testing prior, of which the record has only the size."""

import math

import scipy

from fourslices.classroom.grid import round_step, solution_of, window
from fourslices.formula.expression import Values
from fourslices.study.options import with_options
from fourslices.study.spec import Study

_WIDE_SD = 0.075


def fixed_options(shared: Study, options: dict[str, str]) -> dict[str, str]:
    """Options that give the same grid and prior, however the automatic grid is chosen today."""
    study, points = with_options(shared, options), int(options["points"])
    shapes = [(group.successes + group.prior[0], group.failures + group.prior[1]) for group in study.groups.values()]
    is_wide = min(math.sqrt(a * b / (a + b + 1)) / (a + b) for a, b in shapes) >= _WIDE_SD
    bulks = [scipy.special.betaincinv(a, b, [0.001, 0.999]).tolist() for a, b in shapes]
    step = 1 if is_wide else max(round_step((high - low) / (points - 1)) for low, high in bulks)
    fixed = {role: options[role] for role in study.groups}
    for role, (low, high) in zip(study.groups, bulks, strict=True):
        fixed[f"{role}_grid"] = str(window((low + high) / 2, step, points))
    share = study.prior_equal
    if not is_wide:
        values = solution_of(with_options(shared, fixed)).values
        in_window = Values(values.blocks, {**values.given, "grid_is_window": 1}).item("diagonal_share")
        share = min(max(float(in_window), 1e-11), 1 - 1e-11)
    return fixed | {"prior_equal": repr(share)}
