"""The sentences, as formulas, so that they follow retyped inputs. No decimal stands in quotes: locales differ."""

from fourslices.bayes.axes import COARSE
from fourslices.formula.expression import Block, Expr, Term
from fourslices.formula.functions import ABS, AND, BETADIST, FIXED, IF, INT, LOG10, MAX, MEDIAN, MIN, OR, ROUND, join
from fourslices.model.blocks import Model
from fourslices.study.spec import GROUPS

_MISSED = 0.05


def add_wording(m: Model) -> None:
    m.section("Parts of the answer")
    m.add("level_words", "Level", join(ROUND(100 * m["level"], 6), "%"), "text")
    _add_answer(m)
    m.section("Notes")
    _add_prior(m)
    _add_caution(m)
    window = (
        "The grid is a window on 0 to 1 that follows the counts. "
        "The prior on it is the full prior restricted to the window."
    )
    whole = "The grid is automatic: 0 to 1 for these counts, zooming in for larger samples."
    m.add(
        "grid_note",
        "Grid",
        IF(
            m["grid_is_fixed"].equals(1),
            "The grid is fixed: only its values are taken to be possible.",
            IF(m["grid_is_window"].equals(1), window, whole),
        ),
        "text",
    )
    exact = "Each entry sums one diagonal of the posterior, so the table is exact."
    binned = "The two steps differ, so the table is binned: each cell of the posterior goes to the nearest entry."
    m.add("difference_note", "Difference", IF(m["steps_are_equal"].equals(1), exact, binned), "text")
    if m.design.prior != "table":
        _add_ratio(m)


def _decimals(x: Term, digits: Term) -> Expr:
    return FIXED(ROUND(x, digits), digits, 1)


def _percent(m: Model, key: str, label: str, probability: Expr) -> Block:
    """The integrals' error is absolute, so a far tail is given as a bound, never as 0 or 100%."""
    p = m.add(key, label, probability)
    usual = _decimals(100 * p, IF(ABS(p - 0.5) > 0.495, 2, 1))
    words = IF(p > 0.9999, join("over ", FIXED(99.99, 2, 1)), IF(p < 0.0001, join("under ", FIXED(0.01, 2, 1)), usual))
    return m.add(f"{key}_words", f"{label}, in words", join(words, "%"), "text")


def _digits(m: Model, key: str, size: Expr) -> Block:
    return m.add(key, "Decimals to show", MEDIAN(1, 1 - INT(LOG10(MAX(size, 1e-12))), 10))


def _add_answer(m: Model) -> None:
    fixed, lower = m["grid_is_fixed"].equals(1), m["prefers_lower"].equals(1)

    def leading(key: str) -> Expr:
        return m[f"grid_{key}"] if m.design.prior == "table" else IF(fixed, m[f"grid_{key}"], m[f"continuous_{key}"])

    treatment, control = m.pair("label")
    better = _percent(m, "lead_p_better", "P(treatment is better)", IF(lower, leading("p_lower"), leading("p_higher")))
    low, high = (
        m.add(f"lead_{end}", f"Interval's {end} end, in percentage points", 100 * leading(f"interval_{end}"))
        for end in ("low", "high")
    )
    digits = _digits(m, "lead_decimals", MAX(high - low, 100 * MAX(*m.pair("beta_sd"))))
    opening = join(
        IF(fixed, "On this grid, the", "The"),
        " probability that ",
        treatment,
        " has a ",
        IF(lower, "lower (better)", "higher"),
        " proportion than ",
        control,
        " is ",
        better,
        ".",
    )
    parts = [m.add("answer_chance", "First sentence", opening, "text")]
    if m.design.prior == "testing":
        equal = _percent(m, "lead_p_equal", "P(equal)", leading("p_equal"))
        parts.append(
            m.add(
                "answer_equal",
                "Sentence on equality",
                join(" The probability that they are equal is ", equal, "."),
                "text",
            )
        )
    interval = join(
        " The ",
        m["level_words"],
        " interval for ",
        treatment,
        " minus ",
        control,
        " is ",
        _decimals(low, digits),
        " to ",
        _decimals(high, digits),
        " percentage points.",
    )
    parts.append(m.add("answer_interval", "Sentence on the interval", interval, "text"))
    m.add(
        "answer",
        "Answer",
        IF(m["checks_failed"] > 0, join("Check failed. ", m["check_messages"]), join(*parts)),
        "text",
    )


def _add_prior(m: Model) -> None:
    words: Term = "Prior: the table of weights, scaled to sum to 1."
    if m.design.prior != "table":
        owners = (*GROUPS, "common") if m.design.prior == "testing" else GROUPS
        beta = {}
        for owner in owners:
            a, b = m[f"{owner}_prior_a"], m[f"{owner}_prior_b"]
            name = IF(AND(a.equals(1), b.equals(1)), "flat", join("beta(", a, ", ", b, ")"))
            beta[owner] = m.add(f"{owner}_prior_words", f"Prior: {owner}", name, "text")
        each = join(
            beta["treatment"], " for ", m["treatment_label"], " and ", beta["control"], " for ", m["control_label"], "."
        )
        if m.design.prior == "testing":
            words = join(
                "Prior: probability ",
                m["prior_equal"],
                " that the proportions are equal, with the common one ",
                beta["common"],
                "; otherwise ",
                each,
            )
        else:
            words = join("Prior: ", each)
    m.add("prior_note", "Prior", words, "text")


def _add_caution(m: Model) -> None:
    coarse, missed = [], []
    for role in GROUPS:
        step, a, b = m[f"{role}_step"], m[f"{role}_beta_a"], m[f"{role}_beta_b"]
        coarse.append(step / m[f"{role}_beta_sd"])
        outside = (
            BETADIST(MEDIAN(0, m[f"{role}_start"] - step / 2, 1), a, b)
            + 1
            - BETADIST(MEDIAN(0, m[f"{role}_stop"] + step / 2, 1), a, b)
        )
        missed.append(m.add(f"{role}_missed", f"Probability outside the {role} grid", outside))
    coarseness = m.add("coarseness", "Largest step, in posterior standard deviations", MAX(*coarse))
    too_coarse: Term = IF(
        coarseness > COARSE, "Caution: this grid is too coarse for these counts, so its results depend on the step.", ""
    )
    words = too_coarse
    if m.design.prior != "table":
        grid = m["grid_p_higher"] + m["grid_p_equal"] / 2
        curves = m.add(
            "curves_p_ahead",
            "The curves' P(higher), with half of any ties",
            (1 + m["continuous_p_higher"] - m["continuous_p_lower"]) / 2,
        )
        gap = m.add(
            "grid_gap", "Gap between grid and curves in P(higher), counting half of any ties", ABS(grid - curves)
        )
        misses = "Caution: this grid misses part of the posterior, so its results depend on where it ends."
        rough = "The slices are a rough picture of these counts. The answer comes from the curves, and is not affected."
        automatic = IF(OR(gap > 0.05, MIN(*coarse) > 2), rough, "")
        words = IF(m["grid_is_fixed"].equals(1), IF(MAX(*missed) > _MISSED, misses, too_coarse), automatic)
    m.add("caution", "Caution", IF(m["checks_failed"] > 0, "", words), "text")


def _add_ratio(m: Model) -> None:
    low, high = m["ratio_interval_low"], m["ratio_interval_high"]
    digits = _digits(m, "ratio_decimals", IF(high > low, 100 * MIN(high - low, 1), 100))

    def span(first: Expr, second: Expr) -> Expr:
        return join(_decimals(100 * first, digits), "% to ", _decimals(100 * second, digits), "%")

    ratios = m.add(
        "ratio_words",
        "The ratio's interval",
        join(_decimals(low, digits + 2), " to ", _decimals(high, digits + 2)),
        "text",
    )
    lift = m.add("lift_words", "As a lift", join(": a lift of ", span(low - 1, high - 1)), "text")
    efficacy = m.add(
        "efficacy_words", "As an efficacy", join(": an efficacy (risk reduction) of ", span(1 - high, 1 - low)), "text"
    )
    lower = m["prefers_lower"].equals(1)
    treatment, control = m.pair("label")
    words = join(
        "The ",
        m["level_words"],
        " interval for the ",
        IF(lower, "relative risk", "ratio"),
        ", ",
        treatment,
        " over ",
        control,
        ", is ",
        ratios,
        IF(lower, efficacy, lift),
        ".",
    )
    m.add("ratio_note", "Ratio", IF(m["checks_failed"] > 0, "", words), "text")
