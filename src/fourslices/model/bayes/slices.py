"""Bayes' rule, as the chapter lays it out."""

from typing import NamedTuple

from fourslices.formula.expression import Block, Blocks, Expr
from fourslices.formula.functions import column_sums, row_sums, total
from fourslices.formula.scope import Scope

LABELS = {"prior": "Prior", "likelihood": "Likelihood", "product": "Prior × likelihood", "posterior": "Posterior"}
SLICES = tuple(LABELS)


class Slice(NamedTuple):
    """A number for each model. `sums` adds them up along each axis in turn; with one axis, it is the cells."""

    name: str
    cells: Block
    total: Block
    sums: Blocks


class FourSlices(NamedTuple):
    prior: Slice
    likelihood: Slice
    product: Slice
    posterior: Slice


def four_slices(scope: Scope, prior_cells: Expr, likelihood_cells: Expr) -> FourSlices:
    """The posterior is the prior times the likelihood, over the total of those products."""
    prior = _with_margins(scope, "prior", prior_cells.filling(likelihood_cells.shape))
    likelihood = _with_margins(scope, "likelihood", likelihood_cells)
    product = _with_margins(scope, "product", prior.cells * likelihood.cells)
    posterior = _with_margins(scope, "posterior", product.cells / product.total)
    return FourSlices(prior, likelihood, product, posterior)


def _with_margins(scope: Scope, name: str, formula: Expr) -> Slice:
    cells, add = scope.add(f"slice_{name}", LABELS[name], formula, name), scope.within(name).add
    sums: Blocks = (cells,)
    if cells.shape[1] > 1:
        sums = add("row_sums", "Sum", row_sums(cells), name), add("column_sums", "Sum", column_sums(cells), name)
    return Slice(name, cells, add("total", "Total", total(cells), name), sums)
