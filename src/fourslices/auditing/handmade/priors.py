"""Any prior may be meant, so one is at fault only where it contradicts itself, its title or the options."""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np

from fourslices.auditing.handmade.figures import best_scale, mismatch
from fourslices.auditing.handmade.inquiry import Edits, Inquiry, Suspect
from fourslices.auditing.handmade.labels import is_filled, says
from fourslices.auditing.handmade.panels import Panel
from fourslices.auditing.handmade.studies import is_flat
from fourslices.errors import InputError
from fourslices.formula.expression import Array
from fourslices.study.options import Options, without_data

PRIOR_OPTIONS = {"prior", "treatment_prior", "control_prior", "prior_equal", "prior_table", "prior_weights"}
USUAL_EQUAL = (0.5, 0.1, 0.2, 0.25, 0.3, 0.4, 0.6, 0.7, 0.75, 0.8, 0.9)


def stated_prior(models: Array, options: Options) -> Array | None:
    """The prior that the options give, for models that have the treatment's proportion first."""
    chosen = {key: value for key, value in options.items() if key in PRIOR_OPTIONS}
    if not chosen:
        return None
    from fourslices.model.solve import solve

    axes, places = zip(*(np.unique(axis.round(9), return_inverse=True) for axis in models.T), strict=True)
    grids = [_grid(axis) for axis in axes]
    if len(axes) == 1:
        return np.asarray(
            solve(without_data({"counts": "0/0", "grid": grids[0], **chosen})).values["slice_prior"].ravel()[places[0]]
        )
    study = without_data({"treatment_grid": grids[0], "control_grid": grids[1], **chosen})
    return np.asarray(solve(study).values["slice_prior"][::-1][places])


def _grid(axis: Array) -> str:
    steps = np.diff(axis)
    return f"{axis[0]}:{axis[-1]}:{steps.mean():.12g}" if np.ptp(steps) < 1e-8 else ",".join(map(str, axis))


def hidden_prior(panel: Panel, options: Options) -> list[Array]:
    """The priors that a printed slice may have used without showing them: a flat one, or a testing one."""
    try:
        if (stated := stated_prior(panel.models, options)) is not None:
            return [stated]
    except InputError:
        return []
    flat = np.ones(len(panel.cells))
    equal = np.ptp(panel.models, axis=1) < 1e-9
    if not panel.is_pasted or equal.all() or not equal.any():
        return [flat]
    return [flat, *(np.where(equal, share / equal.sum(), (1 - share) / (~equal).sum()) for share in USUAL_EQUAL)]


def check_prior(inquiry: Inquiry, panel: Panel, expected: Array | None, *, is_weights: bool) -> None:
    """Weights need not add up to 1."""
    values = panel.read(inquiry.calc)[:, 0]
    empty = np.array([not is_filled(inquiry.calc, at) for at in panel.cells])
    if empty.sum() > 2:
        values = np.where(empty, 0, values)
    if expected is not None:
        expected = expected * best_scale(values, expected, panel.slack)
        bad, words = mismatch(values, expected, panel.slack), "This is not the prior that it should be."
    else:
        bad, words = _odd_cells(inquiry, panel, values), "This prior probability is out of line with the rest."
        expected = np.full(len(values), np.nanmedian(values) if is_flat(panel) else np.nan)
    if bad.any():
        cells = [at for at, is_bad in zip(panel.cells, bad, strict=True) if is_bad]
        edits = _from_the_rest(inquiry, panel, bad, expected)
        kind = "misprint" if panel.is_pasted and not empty[bad].any() else ""
        inquiry.report(True, cells, words, edits, "prior", kind)
    elif not is_weights and not panel.is_log and 1e-6 + panel.rounding.sum() < abs(values.sum() - 1) < 0.5:
        words = f"The prior adds up to {values.sum():.6g}, not 1."
        if cause := inquiry.first_that(
            _other_divisors(inquiry, panel, values), lambda calc: abs(panel.read(calc).sum() - 1) < 1e-9
        ):
            inquiry.report(True, list(cause.edits), words, cause.edits, "prior")
        else:
            inquiry.not_checked.append(f"whether the prior at {panel} is as meant: it adds up to {values.sum():.6g}")
    inquiry.accounted.update(panel.cells)


def _other_divisors(inquiry: Inquiry, panel: Panel, values: Array) -> Iterator[Suspect]:
    """A probability that is shared among cells should be divided by how many they are."""
    calc, sizes = inquiry.calc, np.unique(values, return_counts=True)[1]
    for pattern in {calc.patterns[at] for at in panel.typical} if len(sizes) < 3 else ():
        cells = [at for at in panel.cells if calc.patterns.get(at) == pattern]
        formula = calc.formulas[cells[0]]
        for found, size in product(re.finditer(r"(?<=/)\d+", formula), sizes):
            yield Suspect(
                inquiry.filled_from(cells[0], cells, f"{formula[: found.start()]}{size}{formula[found.end() :]}"), ""
            )


def _odd_cells(inquiry: Inquiry, panel: Panel, values: Array) -> Array:
    invalid = np.asarray(~(values >= 0))
    if invalid.any():
        return invalid
    is_whole = abs(values.sum() - 1) < 1e-6
    if is_flat(panel):
        usual = np.median(values)
        is_called_flat = any(says("flat|uniform|equal", title) for title in panel.titles[:2])
        is_share = abs(usual * len(values) - 1) < 1e-6 + panel.rounding.sum()
        if is_called_flat or (not is_whole and (is_share or panel.is_grid or not panel.is_pasted)):
            return mismatch(values, np.full(len(values), usual), 0)
    odd = np.zeros(len(values), bool)
    suspects = [] if panel.is_pasted or is_whole else list(inquiry.odd_cells(panel.cells))
    for suspect in suspects if len(suspects) <= 3 else ():
        (at,) = suspect.edits
        mended = panel.read(inquiry.calc.edited(suspect.edits))[:, 0]
        if mismatch(values, mended).any() and (abs(mended.sum() - 1) < 1e-6 or len(suspects) == 1):
            odd[panel.cells.index(at)] = True
    return odd


def _from_the_rest(inquiry: Inquiry, panel: Panel, bad: Array, expected: Array) -> Edits:
    cells = [at for at, is_bad in zip(panel.cells, bad, strict=True) if is_bad]
    if not panel.is_pasted:
        edits = {at: content for suspect in inquiry.odd_cells(cells) for at, content in suspect.edits.items()}
        if len(edits) == len(cells) and not mismatch(panel.read(inquiry.calc.edited(edits))[:, 0], expected).any():
            return edits
    return {at: value for at, value in zip(cells, expected[bad].tolist(), strict=True) if np.isfinite(value)}
