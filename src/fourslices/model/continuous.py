"""Results from the two beta curves, with no grid."""

from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import (
    AND,
    BETADIST,
    BETAINV,
    CHOOSE,
    EXP,
    GAMMALN,
    IF,
    LN,
    MAX,
    MIN,
    PI,
    flag,
    pick,
    total,
)
from fourslices.model.blocks import Model
from fourslices.model.grid import log_beta
from fourslices.model.integral import add_nodes, chance_above, quantiles
from fourslices.model.priors import logistic
from fourslices.study.spec import GROUPS


def add_continuous(m: Model) -> None:
    _add_groups(m)
    _add_equality(m)
    add_nodes(m)
    _add_probabilities(m)
    _add_intervals(m)
    _add_losses(m)


def _mixed(m: Model, if_different: Expr, if_equal: Term = 0) -> Expr:
    """Under the testing prior, a result weighs the two cases by their posterior probabilities."""
    if m.design.prior != "testing":
        return if_different
    equal = m["continuous_p_equal"]
    return (1 - equal) * if_different + equal * if_equal if isinstance(if_equal, Expr) else (1 - equal) * if_different


def _add_groups(m: Model) -> None:
    m.section("curves", "Each group")
    for role in GROUPS:
        a, b = m[f"{role}_beta_a"], m[f"{role}_beta_b"]
        m.add(f"{role}_interval_low", "Interval: low end", BETAINV((1 - m["level"]) / 2, a, b), "amount")
        m.add(f"{role}_interval_high", "Interval: high end", BETAINV((1 + m["level"]) / 2, a, b), "amount")
        m.add(
            f"{role}_p_above", "P(proportion exceeds that value)", 1 - BETADIST(m[f"{role}_above"], a, b), "probability"
        )


def _add_equality(m: Model) -> None:
    m.section(
        "integrals",
        "Bayes factor for equality",
        "The data's probability with one common proportion, over that with two. "
        "The log beta functions' huge terms are cancelled first.",
    )
    (s1, s2), (f1, f2) = m.pair("successes"), m.pair("failures")
    a = m.add("common_beta_a", "Common proportion: posterior shape a", m["common_prior_a"] + (s1 + s2))
    b = m.add("common_beta_b", "Common proportion: posterior shape b", m["common_prior_b"] + (f1 + f2))
    p, q = m.add("common_mean", "Its mean", a / (a + b)), m.add("common_complement", "1 minus its mean", b / (a + b))
    part = m.constant("stirling_number", "Column: a, b, a + b", [1, 2, 3])
    sign = m.constant("stirling_sign", "Sign in the log beta function", [1, 1, -1])
    evidence = {}
    for owner in ("common", *GROUPS):
        first, second = m[f"{owner}_beta_a"], m[f"{owner}_beta_b"]
        x = m.add(f"{owner}_shapes", f"Posterior shapes: {owner}", CHOOSE(part, first, second, first + second))
        rest = IF(x < 1000, GAMMALN(x) - x * LN(x) + x, LN(2 * PI() / x) / 2 + 1 / (12 * x))
        rests = m.add(f"{owner}_stirling", "Log gamma, less its leading terms", rest)
        leading = first * LN(first / (first + second) / p) + second * LN(second / (first + second) / q)
        own = m.add(f"{owner}_log_ratio", "Leading terms, less their value at the common mean", leading)
        log = own + total(rests * sign) - m[f"{owner}_prior_log_beta"]
        evidence[owner] = m.add(f"{owner}_log_evidence", "Log probability of the data, on that footing", log)
    extra = m["common_prior_a"] * LN(p) + m["common_prior_b"] * LN(q)
    log = m.add(
        "log_bayes_factor",
        "Log Bayes factor",
        evidence["common"] - (evidence["treatment"] + evidence["control"]) - extra,
    )
    m.add("bayes_factor_equal", "Bayes factor for equality", EXP(MIN(log, 700)), "amount")
    if m.design.prior == "testing":
        m.add(
            "continuous_p_equal",
            "P(equal)",
            logistic(log + LN(m["prior_equal"] / (1 - m["prior_equal"]))),
            "probability",
        )
    for role in GROUPS:
        m.add(
            f"continuous_{role}_mean", f"{role.title()} mean", _mixed(m, m[f"{role}_beta_mean"], a / (a + b)), "amount"
        )


def _add_probabilities(m: Model) -> None:
    m.section(
        "integrals",
        "Probabilities",
        "The columns ask for a difference above: 1 zero, 2 the threshold, 3 minus the margin, 4 the margin.",
    )
    threshold, margin = m["threshold"], m["margin"]
    question = m.constant("question_number", "Column", [1, 2, 3, 4])
    factor = m.constant("question_factor", "Compare with control times this", [1, 1, 1, 1])
    shift = m.add("question_shift", "... plus this", CHOOSE(question, 0, threshold, -margin, margin))
    above = chance_above(m, "question", factor, shift)
    higher = m.add("curves_p_higher", "P(higher), if the proportions differ", pick(above, 1))
    m.add("continuous_p_higher", "P(higher)", _mixed(m, higher), "probability")
    m.add("continuous_p_lower", "P(lower)", _mixed(m, 1 - higher), "probability")
    m.add(
        "continuous_p_at_least",
        "P(difference at least the threshold)",
        _mixed(m, pick(above, 2), flag(threshold <= 0)),
        "probability",
    )
    outside = _mixed(m, MIN(1 - pick(above, 3) + pick(above, 4), 1))
    m.add("continuous_p_within", "P(difference within the margin of zero)", 1 - outside, "probability")


def _add_intervals(m: Model) -> None:
    m.section(
        "integrals",
        "Interval ends",
        "Columns 1 and 2 seek the ends of the difference's interval, and 3 and 4 those of the ratio's.",
    )
    m.constant("search_number", "Column", [1, 2, 3, 4])
    is_ratio = m.constant("search_is_ratio", "It is a ratio (1 = yes)", [0, 0, 1, 1])
    side = m.constant("search_side", "Low end (-1) or high end (1)", [-1, 1, -1, 1])
    below = m.add("search_below", "Probability below the end", (1 + side * m["level"]) / 2)
    ends: Block
    if m.design.prior == "testing":
        equal, lower = m["continuous_p_equal"], m["continuous_p_lower"]
        share = IF(below <= lower, below, below - equal) / MAX(1 - equal, 1e-12)
        found = quantiles(m, m.add("search_share", "The same, if the proportions differ", share), is_ratio)
        at_equality = AND(below > lower, below <= lower + equal)
        ends = m.add("search_ends", "The end, allowing for equality", IF(at_equality, is_ratio, found))
    else:
        ends = quantiles(m, below, is_ratio)
    for column, (name, end) in enumerate(
        [(name, end) for name in ("continuous", "ratio") for end in ("low", "high")], 1
    ):
        label = f"{'Ratio' if name == 'ratio' else 'Interval'}: {end} end"
        m.add(f"{name}_interval_{end}", label, pick(ends, column), "amount")


def _add_losses(m: Model) -> None:
    """E[max(T - C, 0)] = (mT - mC) P(T > C) + (1/(a+b) + 1/(c+d)) B(a+c, b+d) / (B(a, b) B(c, d)), by parts."""
    m.section("integrals", "Expected loss", "The mean lead of one group over the other, counting 0 where it is behind.")
    (a, c), (b, d) = m.pair("beta_a"), m.pair("beta_b")
    first = m.add("treatment_log_beta", "Log of the beta function: treatment", log_beta(a, b))
    second = m.add("control_log_beta", "Log of the beta function: control", log_beta(c, d))
    log = m.add("overlap_log", "Log of the curves' overlap", log_beta(a + c, b + d) - (first + second))
    overlap = m.add("overlap_term", "Term for the overlap", EXP(log) * (1 / (a + b) + 1 / (c + d)))
    gap = m.add("mean_difference", "Difference of the means", m["treatment_beta_mean"] - m["control_beta_mean"])
    higher = m["curves_p_higher"]
    up = m.add("treatment_lead", "Mean lead of treatment", _mixed(m, MAX(0, overlap + gap * higher)))
    down = m.add("control_lead", "Mean lead of control", _mixed(m, MAX(0, overlap - gap * (1 - higher))))
    lower = m["prefers_lower"].equals(1)
    m.add("loss_treatment", "Expected loss of choosing treatment", IF(lower, up, down), "amount")
    m.add("loss_control", "Expected loss of choosing control", IF(lower, down, up), "amount")
