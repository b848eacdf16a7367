"""Topic 21's simulation. Stored uniforms are inverted, so the draws follow the counts and never change alone."""

from fourslices.bayes.axes import DECIMALS, round_step
from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import (
    BETAINV,
    IF,
    INT,
    MAX,
    ROUND,
    SQRT,
    average,
    count_between,
    largest,
    smallest,
    spread,
    total,
)
from fourslices.formula.inputs import Input
from fourslices.model.blocks import Model
from fourslices.model.inputs import UNIFORMS
from fourslices.study.inputs import SEED
from fourslices.study.spec import GROUPS

_BINS = 20


def add_simulation(m: Model) -> None:
    draws = m.design.draws
    m.section("Pairs", "Each draw is the posterior's quantile at a stored random number between 0 and 1.")
    m.scope.input(SEED)
    u, v = (
        m.scope.input(Input(key, f"Random number: {role}", "", "fixed"), (draws, 1))
        for key, role in zip(UNIFORMS, GROUPS, strict=False)
    )
    (a, c), (b, d) = m.pair("beta_a"), m.pair("beta_b")
    first, second = BETAINV(u, a, b), BETAINV(v, c, d)
    if m.design.prior == "testing":
        equal = (
            m.scope.input(Input(UNIFORMS[2], "Random number: equal", "", "fixed"), (draws, 1)) < m["continuous_p_equal"]
        )
        first = IF(equal, BETAINV(u, m["common_beta_a"], m["common_beta_b"]), first)
    treatment = m.add("treatment_draws", "Treatment", first, "axis")
    control = m.add(
        "control_draws", "Control", IF(equal, treatment, second) if m.design.prior == "testing" else second, "axis"
    )
    difference = m.add("difference_draws", "Difference", treatment - control, "axis")

    m.section("Estimates")
    for key, event in (("p_higher", difference > 0), ("p_at_least", difference >= m["threshold"])):
        estimate = m.add(f"simulated_{key}", m[f"continuous_{key}"].label, total(event * 1) / draws, "share")
        _add_error(m, key, SQRT(estimate * (1 - estimate) / draws))
    for role, column in zip(GROUPS, (treatment, control), strict=True):
        m.add(f"simulated_{role}_mean", f"{role.title()} mean", average(column), "amount")
        _add_error(m, f"{role}_mean", spread(column) / SQRT(draws))

    m.section("Simulation: the line of equality")
    ends = m.scope.counter("equality_ends", "Low end (0) or high end (1)", 0, 2)
    m.add("equality_line", "Proportion", IF(ends.equals(0), smallest(control), largest(control)))
    for name, column, lowest in (("difference", difference, -1), ("treatment", treatment, 0), ("control", control, 0)):
        _add_counts(m, name, column, lowest)


def _add_error(m: Model, key: str, error: Expr) -> None:
    m.add(f"simulated_{key}_error", "Monte Carlo error", error, "amount")
    m.add(f"simulated_{key}_exact", "Exact", m[f"continuous_{key}"], m[f"continuous_{key}"].kind)


def _add_counts(m: Model, name: str, column: Block, lowest: int) -> None:
    m.section(
        f"Simulation: bins for {name}",
        "They cover the whole range while the posteriors are wide, and zoom otherwise.",
    )
    wide = m["grid_is_wide"].equals(1)
    zoomed = round_step(
        m.scope, f"{name}_bin_zoom", "Zoomed width", MAX(largest(column) - smallest(column), 1e-11) / (_BINS - 2)
    )
    width = m.add(f"{name}_bin_width", "Width", IF(wide, (1 - lowest) / _BINS, zoomed))
    start = m.add(f"{name}_bin_start", "Start", IF(wide, lowest, width * INT(smallest(column) / width)))
    index = m.scope.counter(f"{name}_bin_number", "Bins from the start", 0, _BINS)
    low = m.add(f"{name}_bin_from", "From", ROUND(start + index * width, DECIMALS), "axis")
    high = m.add(f"{name}_bin_to", "Up to", ROUND(start + (index + 1) * width, DECIMALS), "axis")
    m.add(f"{name}_bin_counts", "Draws", count_between(column, low, high), "count")
