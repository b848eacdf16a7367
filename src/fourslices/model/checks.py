"""The workbook's own checks. Each is 0 or 1 even when other cells show errors, and has its message beside it."""

from dataclasses import dataclass
from functools import reduce

from fourslices.bayes.likelihood import LOG_ZERO
from fourslices.formula.expression import Expr
from fourslices.formula.functions import (
    ABS,
    AND,
    COUNT,
    COUNTA,
    IF,
    INT,
    ISNUMBER,
    LOWER,
    MAX,
    MIN,
    OR,
    join,
    largest,
    numbers_in,
    smallest,
    total,
)
from fourslices.model.blocks import Model
from fourslices.model.inputs import SUBSET
from fourslices.study.spec import GROUPS, MAX_TRIALS, MIN_STEP

_TRUSTED_TOTAL = 1e-280
"""Products are lost below 1e-308, so a total near that is missing part of itself."""


@dataclass(frozen=True)
class Check:
    """`holds` is tried only once `readable` is true, which keeps text and errors away from it."""

    key: str
    label: str
    readable: Expr | None
    holds: Expr
    message: str


def add_checks(m: Model) -> None:
    m.section("Checks")
    failed: Expr | None = None
    messages = []
    for stage, checks in (("inputs", _inputs(m)), ("grid", _grid(m)), ("range", _range(m)), ("sums", _sums(m))):
        flags: list[Expr] = [] if failed is None else [failed]
        for check in checks:
            fails = IF(check.holds, 0, 1)
            if check.readable is not None:
                fails = IF(check.readable, fails, 1)
            # After a failure the later stages stay quiet, so that only the cause is named.
            result = m.add(
                f"check_{check.key}", check.label, fails if failed is None else IF(failed > 0, 0, fails), "count"
            )
            messages.append(
                m.add(f"check_{check.key}_message", "Message", IF(result > 0, check.message + " ", ""), "text")
            )
            flags.append(result)
        key, label = ("checks_failed", "Checks failed") if stage == "sums" else (f"failed_by_{stage}", "Failed so far")
        failed = m.add(key, label, reduce(Expr.__add__, flags), "count")
    m.add("check_messages", "All messages", join(*messages), "text")


def _numbers(*cells: Expr) -> Expr:
    return AND(*map(ISNUMBER, cells)) if len(cells) > 1 else ISNUMBER(cells[0])


def _inputs(m: Model) -> list[Check]:
    checks = []
    for role in GROUPS:
        s, n = m[f"{role}_successes"], m[f"{role}_trials"]
        holds = AND(s >= 0, s <= n, n <= MAX_TRIALS, s.equals(INT(s)), n.equals(INT(n)))
        message = (
            f"The {role} counts must be whole numbers, with successes from 0 to trials, and trials at most a billion."
        )
        checks.append(Check(f"{role}_counts", f"The {role} counts are valid", _numbers(s, n), holds, message))
    level, threshold, better = m["level"], m["threshold"], LOWER(m["lower_is_better"])
    subset = [m[key] for key in SUBSET]
    typed = [*m.pair("grid_start"), *m.pair("grid_step")]
    checks += [
        Check(
            "level",
            "The level is valid",
            _numbers(level),
            AND(level > 0, level < 1),
            "The level must be a number strictly between 0% and 100%.",
        ),
        Check(
            "threshold",
            "The threshold is valid",
            _numbers(threshold),
            ABS(threshold) <= 1,
            "The threshold must be a number from -1 to 1.",
        ),
        Check(
            "direction",
            "Lower is better says yes or no",
            None,
            OR(better.equals("yes"), better.equals("no")),
            "Lower is better must say yes or no.",
        ),
        Check(
            "subset",
            "The subset is valid",
            _numbers(*subset),
            AND(MIN(*subset) >= 0, MAX(*subset) <= 1),
            "The subset's ends must be numbers from 0 to 1.",
        ),
        Check(
            "typed_grid",
            "A typed start or step is a number",
            None,
            COUNT(*typed).equals(4 if m.design.prior == "table" else COUNTA(*typed)),
            "A fixed grid's start and step must be numbers.",
        ),
    ]
    if m.design.prior == "table":
        weights = m["prior_weights"]
        filled = numbers_in(weights).equals(m.design.rows * m.design.columns)
        message = "The prior weights must be numbers, none negative and not all 0."
        return [
            *checks,
            Check(
                "prior", "The prior weights are valid", filled, AND(smallest(weights) >= 0, total(weights) > 0), message
            ),
        ]
    shapes, others = [*m.pair("prior_a"), *m.pair("prior_b")], [m["margin"], *m.pair("above")]
    checks += [
        Check(
            "prior",
            "The prior's shapes are valid",
            _numbers(*shapes),
            AND(MIN(*shapes) > 0, MAX(*shapes) < MAX_TRIALS),
            "The prior's shapes must be numbers above 0 and below a billion.",
        ),
        Check(
            "margin",
            "The margin and the values to exceed are valid",
            _numbers(*others),
            AND(MIN(*others) >= 0, MAX(*others) <= 1),
            "The margin and the values to exceed must be numbers from 0 to 1.",
        ),
    ]
    if m.design.prior == "testing":
        equal = m["prior_equal"]
        message = "The prior probability of equality must be strictly between 0 and 1."
        checks.append(
            Check(
                "prior_equal",
                "The probability of equality is valid",
                _numbers(equal),
                AND(equal > 0, equal < 1),
                message,
            )
        )
    return checks


def _grid(m: Model) -> list[Check]:
    starts, steps, stops = m.pair("start"), m.pair("step"), m.pair("stop")
    inside = AND(MIN(*starts) >= 0, MIN(*steps) >= MIN_STEP / 10, MAX(*stops) <= 1)
    message = "The grid must stay within 0 to 1, with a step above 0. Change its start or step."
    shapes = [*m.pair("beta_a"), *m.pair("beta_b")]
    return [
        Check("grid", "The grid lies within 0 to 1", _numbers(*stops), inside, message),
        Check(
            "shapes",
            "The posterior shapes are at least a half",
            _numbers(*shapes),
            MIN(*shapes) >= 0.5,
            "A group with no successes or no failures needs prior shapes of at least a "
            "half (Jeffreys' prior). Raise them.",
        ),
    ]


def _range(m: Model) -> list[Check]:
    peaks, product = m.pair("log_likelihood_peak"), m["product_total"]
    checks = [
        Check(
            "possible",
            "The data are possible on the grid",
            _numbers(*peaks),
            MIN(*peaks) > LOG_ZERO / 2,
            "The data are impossible on this grid. Give it a value between 0 and 1.",
        ),
        Check(
            "underflow",
            "The products have not underflowed",
            _numbers(product),
            product / _TRUSTED_TOTAL > 1,
            "The prior gives the data no probability, or too little to compute with. "
            "Give weight to models nearer the data.",
        ),
    ]
    if m.design.prior != "table":
        peaks = m.pair("log_density_peak")
        checks.append(
            Check(
                "prior_on_grid",
                "The prior has weight on the grid",
                _numbers(*peaks),
                MIN(*peaks) > LOG_ZERO / 2,
                "The prior is 0 all over this grid. Give the grid a value between 0 and 1.",
            )
        )
    if m.design.prior == "testing":
        on, off = m["diagonal_weight"], m["off_diagonal_weight"]
        holds = AND(m["steps_are_equal"].equals(1), OR(m["grid_is_window"].equals(1), MIN(on, off) > 0))
        message = "The testing prior needs a diagonal. Give both groups the same step and some values in common."
        checks.append(Check("diagonal", "The grid has a diagonal", _numbers(on, off), holds, message))
    return checks


def _sums(m: Model) -> list[Check]:
    def agree(key: str, label: str, value: Expr, expected: Expr | int, subject: str) -> Check:
        gap = ABS(value / expected - 1) if isinstance(expected, Expr) else ABS(value - expected)
        return Check(key, label, ISNUMBER(gap), gap < 1e-9, f"{subject}. A formula may have been typed over.")

    checks = [
        agree(f"{name}_total", f"The {name} sums to 1", m[f"{name}_total"], 1, f"The {name} does not sum to 1")
        for name in ("prior", "posterior")
    ]
    for name in ("prior", "likelihood", "product", "posterior"):
        margins = (total(m[f"{name}_row_sums"]) + total(m[f"{name}_column_sums"])) / 2
        checks.append(
            agree(
                f"{name}_margins",
                f"The {name}'s margins agree",
                margins,
                m[f"{name}_total"],
                f"The {name}'s margins do not agree",
            )
        )
    if m.design.prior != "table":
        miss, results = (
            largest(m["search_miss"]),
            (
                m[key]
                for key in (
                    "continuous_interval_low",
                    "continuous_interval_high",
                    "ratio_interval_low",
                    "ratio_interval_high",
                    "loss_control",
                )
            ),
        )
        message = (
            "The beta curves could not be compared accurately. "
            "A formula may have been typed over, or the counts are too large."
        )
        checks.append(
            Check("curves", "The curves' results have converged", _numbers(miss, *results), miss < 0.01, message)
        )
    table = total(m["difference_probabilities"])
    return [*checks, agree("difference", "The differences sum to 1", table, 1, "The differences do not sum to 1")]
