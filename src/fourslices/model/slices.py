"""Slices 2 to 4, and the margins of all four."""

from fourslices.bayes.likelihood import log_likelihood
from fourslices.formula.expression import Block
from fourslices.formula.functions import EXP, IF, column_sums, join, largest, row_sums, total
from fourslices.model.blocks import Model
from fourslices.study.spec import GROUPS

SLICES = ("prior", "likelihood", "product", "posterior")
_SCALE_BELOW = -230
"""The log of about 1e-100. Two likelihoods that small still leave the prior room above underflow."""


def axis_key(name: str, role: str) -> str:
    """Slice 1 holds the axes, and the other slices repeat them."""
    return f"{role}_grid" if name == "prior" else f"{name}_{role}_axis"


def add_slices(m: Model) -> None:
    for role in GROUPS:
        _add_group_likelihood(m, role)
    m.section("slices", "Slices")
    first, second = m.pair("log_scale")
    m.add("likelihood_log_scale", "Log of the factor taken out", first + second)
    _add_margins(m, "prior")
    rows, columns = m.pair("likelihood")
    likelihood = m.add("slice_likelihood", "Likelihood", rows * columns, "likelihood")
    _add_margins(m, "likelihood")
    product = m.add("slice_product", "Prior × likelihood", m["slice_prior"] * likelihood, "product")
    m.add("slice_posterior", "Posterior", product / _add_margins(m, "product"), "posterior")
    _add_margins(m, "posterior")
    for role, sums in zip(GROUPS, ("row", "column"), strict=True):
        terms = m[axis_key("posterior", role)] * m[f"posterior_{sums}_sums"]
        parts = m.add(f"{role}_mean_terms", "Value × sum", terms, "term")
        m.add(f"grid_{role}_mean", f"{role.title()} mean", total(parts), "term")


def _add_group_likelihood(m: Model, role: str) -> None:
    m.section(
        "grid",
        f"{role.title()}: likelihood",
        "p^successes × (1 - p)^failures, worked in logs so that large samples do not round "
        "to 0. -1E+99 stands for the log of 0.",
    )
    p, successes, failures = m[f"{role}_grid"], m[f"{role}_successes"], m[f"{role}_failures"]
    log = m.add(f"{role}_log_likelihood", "Log likelihood", log_likelihood(p, successes, failures))
    peak = m.add(f"{role}_log_likelihood_peak", "Largest log likelihood", largest(log))
    scale = m.add(
        f"{role}_log_scale", "Log of the factor taken out, if one is needed", IF(peak < _SCALE_BELOW, peak, 0)
    )
    m.add(f"{role}_likelihood", "Likelihood", EXP(log - scale), "group")
    m.add(f"{role}_likelihood_largest", "Largest likelihood", largest(m[f"{role}_likelihood"]))


def _add_margins(m: Model, name: str) -> Block:
    body = m[f"slice_{name}"]
    for role in GROUPS if name != "prior" else ():
        m.add(axis_key(name, role), f"{role.title()} proportion", m[f"{role}_grid"], "axis")
    treatment, control = m.pair("label")
    m.add(
        f"{name}_heading",
        "Heading",
        join("Down the rows: ", treatment, ".  Across the columns: ", control, "."),
        "text",
    )
    m.add(f"{name}_row_sums", "Sum", row_sums(body), name)
    m.add(f"{name}_column_sums", "Sum", column_sums(body), name)
    m.add(f"{name}_largest", "Largest cell", largest(body), name)
    return m.add(f"{name}_total", "Total", total(body), name)
