"""Each group's beta posterior, and the grid of proportions that follows it."""

import numpy as np

from fourslices.formula.expression import Block, Expr, Term, term
from fourslices.formula.functions import (
    AND,
    BETAINV,
    COUNT,
    GAMMALN,
    IF,
    INT,
    ISNUMBER,
    LOG10,
    MAX,
    MEDIAN,
    MIN,
    ROUND,
    SQRT,
    flag,
)
from fourslices.model.blocks import Model
from fourslices.study.spec import GROUPS

WIDE_SD = 0.075
"""From this posterior standard deviation up, a step of 0.1 errs by under 0.02 in P(higher)."""
DECIMALS = 13
"""Grid values are rounded to this many decimals, so that equal proportions compare as equal."""
TIE = 5e-13


def log_beta(a: Term, b: Term) -> Expr:
    return GAMMALN(a) + GAMMALN(b) - GAMMALN(term(a) + b)


def round_step(m: Model, key: str, label: str, needed: Expr) -> Block:
    """The smallest of 1, 2 and 5 times a power of ten that is at least `needed`."""
    least = m.add(f"{key}_needed", f"{label}: at least", needed)
    power = m.add(f"{key}_power", f"{label}: power of ten", term(10) ** INT(LOG10(least)))
    return m.add(
        key,
        f"{label}: 1, 2 or 5 times a power of ten",
        power * IF(least > 5 * power, 10, IF(least > 2 * power, 5, IF(least > power, 2, 1))),
    )


def add_posteriors(m: Model) -> None:
    for role in GROUPS:
        m.section(
            "grid", f"{role.title()}: beta posterior", "A beta(a, b) prior becomes beta(a + successes, b + failures)."
        )
        successes = m[f"{role}_successes"]
        failures = m.add(f"{role}_failures", "Failures", m[f"{role}_trials"] - successes, "count")
        # A table has no shapes. Flat ones then serve only to tell whether its grid is coarse.
        prior: tuple[Term, Term] = (1, 1) if m.design.prior == "table" else (m[f"{role}_prior_a"], m[f"{role}_prior_b"])
        a = m.add(f"{role}_beta_a", "Posterior shape a", successes + prior[0])
        b = m.add(f"{role}_beta_b", "Posterior shape b", failures + prior[1])
        mean = m.add(f"{role}_beta_mean", "Mean", a / (a + b), "amount")
        m.add(f"{role}_beta_sd", "Standard deviation", SQRT(mean * (b / (a + b)) / (a + b + 1)), "amount")
        m.add(f"{role}_bulk_low", "0.1% quantile", BETAINV(0.001, a, b))
        m.add(f"{role}_bulk_high", "99.9% quantile", BETAINV(0.999, a, b))


def add_grid(m: Model) -> None:
    points = dict(zip(GROUPS, (m.design.rows, m.design.columns), strict=True))
    m.section(
        "grid",
        "The automatic grid",
        "It runs from 0 to 1 while both posteriors are wide. Otherwise it zooms to round steps around each one.",
    )
    sds = m.pair("beta_sd")
    wide = m.add(
        "grid_is_wide", f"Both standard deviations are at least {WIDE_SD} (1 = yes)", flag(MIN(*sds) >= WIDE_SD)
    )
    fixed = COUNT(*m.pair("grid_start"), *m.pair("grid_step")) > 0
    m.add("grid_is_fixed", "A start or a step is typed in (1 = yes)", flag(fixed))
    own = {}
    for role in GROUPS:
        bulk = m[f"{role}_bulk_high"] - m[f"{role}_bulk_low"]
        own[role] = round_step(m, f"{role}_own_step", f"{role.title()} step", bulk / (points[role] - 1))
    shared: Expr = MAX(*own.values())
    alike = m.add(
        "spreads_are_alike", "The spreads are alike, so the step is shared (1 = yes)", flag(MAX(*sds) < 1.5 * MIN(*sds))
    )

    for role in GROUPS:
        m.section("grid", f"{role.title()}: grid values")
        steps = points[role] - 1
        if m.design.prior == "testing":
            typed = m[f"{GROUPS[role == 'treatment']}_grid_step"]
            automatic = IF(ISNUMBER(typed), typed, IF(wide.equals(1), term(1) / steps, MIN(shared, term(1) / steps)))
        else:
            automatic = IF(
                wide.equals(1), term(1) / steps, MIN(IF(alike.equals(1), shared, own[role]), term(1) / steps)
            )
        step = m.add(f"{role}_step", "Step in use", _typed_or(m[f"{role}_grid_step"], automatic))
        middle = (m[f"{role}_bulk_low"] + m[f"{role}_bulk_high"]) / 2
        # Rounding twice makes every program settle an exact half the same way.
        centred = m.add(
            f"{role}_centred_start",
            "Start that centres the posterior",
            step * ROUND(ROUND(middle / step - steps / 2, 4), 0),
        )
        lowest, highest = _start_limits(m, role, 1 - steps * step)
        start = m.add(
            f"{role}_start", "Start in use", _typed_or(m[f"{role}_grid_start"], MEDIAN(lowest, centred, highest))
        )
        m.add(f"{role}_stop", "Last value", ROUND(start + steps * step, DECIMALS))
        order = np.arange(steps + 1)
        index = m.constant(
            f"{role}_steps_taken", "Steps from the start", order[::-1, None] if role == "treatment" else order
        )
        m.add(f"{role}_grid", f"{role.title()} proportion", ROUND(start + index * step, DECIMALS), "axis")

    m.section("grid", "The two grids together")
    first, second = m.pair("step")
    step = m.add("larger_step", "The larger step", MAX(first, second))
    m.add("steps_are_equal", "The steps are equal (1 = yes)", flag(MIN(first, second) > step * 0.999999))
    m.add(
        "grid_is_window",
        "The grid is an automatic window (1 = yes)",
        flag(AND(wide.equals(0), m["grid_is_fixed"].equals(0))),
    )


def _start_limits(m: Model, role: str, room: Expr) -> tuple[Term, Term]:
    """A posterior that peaks at 0 or 1 would give a point there twice its share, so the window keeps half a step off.

    Under the testing prior it does not, because the two axes must keep their values in common.
    """
    if m.design.prior == "testing":
        return 0, room
    step = m[f"{role}_step"]
    low, high = (IF(AND(m[f"{role}_beta_{shape}"] <= 1, room > 0.6 * step), step / 2, 0) for shape in "ab")
    return m.add(f"{role}_lowest_start", "Lowest start allowed", low), m.add(
        f"{role}_highest_start", "Highest start allowed", room - high
    )


def _typed_or(typed: Block, automatic: Expr) -> Expr:
    return IF(ISNUMBER(typed), typed, automatic)
