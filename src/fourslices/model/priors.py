"""Slice 1: the prior probability of each model on the grid."""

from fourslices.bayes.likelihood import LOG_ZERO
from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import AND, BETADIST, EXP, IF, LN, MAX, MIN, largest, total
from fourslices.model.blocks import Model
from fourslices.model.grid import log_beta
from fourslices.study.spec import GROUPS

_TINY = 1e-300


def logistic(log_odds: Expr) -> Expr:
    return 1 / (1 + EXP(MIN(-log_odds, 700)))


def add_prior(m: Model) -> None:
    if m.design.prior == "table":
        m.section("grid", "Prior table")
        weights = m["prior_weights"]
        prior = weights / m.add("prior_weights_total", "Sum of the weights", total(weights))
    else:
        if m.design.prior == "testing":
            m.section(
                "grid", "If equal: the common proportion", "Its prior's shapes are the averages of the groups' shapes."
            )
        else:
            m.section("grid", "For the Bayes factor: the prior of a common proportion")
        for shape in "ab":
            first, second = m.pair(f"prior_{shape}")
            m.add(f"common_prior_{shape}", f"Beta prior: {shape}", (first + second) / 2)
        m.add("common_prior_log_beta", "Log of the beta function", log_beta(m["common_prior_a"], m["common_prior_b"]))
        for role in GROUPS:
            m.section("grid", f"{role.title()}: prior weights", _WEIGHTS_NOTE)
            m.add(
                f"{role}_prior_log_beta",
                "Log of the beta function",
                log_beta(m[f"{role}_prior_a"], m[f"{role}_prior_b"]),
            )
            _add_weights(m, role, role)
        rows, columns = m.pair("prior_weight")
        prior = _testing_prior(m) if m.design.prior == "testing" else rows * columns
    m.section("slices", "Prior")
    m.add("slice_prior", "Prior", prior, "prior")


_WEIGHTS_NOTE = (
    "The beta density at each value, scaled to sum to 1. Where it is infinite, its mean over the half step is used. "
    "-1E+99 stands for the log of 0."
)


def _add_weights(m: Model, owner: str, role: str) -> Block:
    a, b, norm = (m[f"{owner}_prior_{part}"] for part in ("a", "b", "log_beta"))
    p, half = m[f"{role}_grid"], m[f"{role}_step"] / 2
    ends: list[Term] = []
    for end, (near, far) in enumerate(((a, b), (b, a))):
        at_end = IF(near < 1, LN(BETADIST(half, near, far) / half), IF(near > 1, LOG_ZERO, -norm))
        ends.append(m.add(f"{owner}_log_density_at_{end}", f"Log density at {end}", at_end))
    inside = (a - 1) * LN(p) + (b - 1) * LN(1 - p) - norm
    log = m.add(f"{owner}_log_density", "Log density", IF(p <= 0, ends[0], IF(p >= 1, ends[1], inside)))
    peak = m.add(f"{owner}_log_density_peak", "Largest log density", largest(log))
    relative = m.add(f"{owner}_relative_density", "Density over its largest", EXP(log - peak))
    sum_ = m.add(f"{owner}_relative_density_total", "Sum of density over its largest", total(relative))
    return m.add(f"{owner}_prior_weight", "Prior weight", relative / sum_, "group")


def _testing_prior(m: Model) -> Expr:
    m.section("grid", "If equal: prior weights", _WEIGHTS_NOTE)
    common = _add_weights(m, "common", "treatment")
    m.section(
        "grid",
        "Testing prior",
        "The diagonal shares the probability of equality. A window holds only its part of the prior on 0 to 1.",
    )
    t, c = m.pair("grid")
    rows, columns = m.pair("prior_weight")
    on = m.add("diagonal_weight", "Common weights that fall on the diagonal", total(t.equals(c) * common))
    off = m.add("off_diagonal_weight", "Groups' weights that fall off it", total(t.differs(c) * rows * columns))
    held = {}
    for owner in ("common", *GROUPS):
        log_sum = m[f"{owner}_log_density_peak"] + LN(m[f"{owner}_relative_density_total"])
        held[owner] = m.add(f"{owner}_log_density_total", f"Log of the summed density: {owner}", log_sum)
    equal = m["prior_equal"]
    log_odds = m.add(
        "window_log_odds",
        "Log odds of equality within a window",
        LN(equal / (1 - equal) / m["larger_step"])
        + LN(MAX(on, _TINY))
        - LN(MAX(off, _TINY))
        + held["common"]
        - held["treatment"]
        - held["control"],
    )
    in_window = IF(AND(on > 0, off > 0), logistic(log_odds), IF(on > 0, 1, 0))
    share = m.add(
        "diagonal_share", "The diagonal's share of the prior", IF(m["grid_is_window"].equals(1), in_window, equal)
    )
    on_factor = m.add("diagonal_factor", "Factor on the diagonal", share / MAX(on, _TINY))
    off_factor = m.add("off_diagonal_factor", "Factor off the diagonal", (1 - share) / MAX(off, _TINY))
    return IF(t.equals(c), on_factor * common, off_factor * rows * columns)
