"""Bayes' rule, as the chapter lays it out."""

from collections.abc import Iterator
from dataclasses import dataclass

from fourslices.bayes.axes import Axes
from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import column_sums, largest, row_sums, total
from fourslices.formula.scope import Scope

LABELS = {"prior": "Prior", "likelihood": "Likelihood", "product": "Prior × likelihood", "posterior": "Posterior"}
SLICES = tuple(LABELS)


@dataclass(frozen=True)
class Slice:
    """A number for each model. `axes` and `sums` hold one block for each proportion."""

    name: str
    cells: Block
    total: Block
    axes: tuple[Block, ...]
    sums: tuple[Block, ...]
    largest: Block


@dataclass(frozen=True)
class FourSlices:
    prior: Slice
    likelihood: Slice
    product: Slice
    posterior: Slice

    def __iter__(self) -> Iterator[Slice]:
        return iter((self.prior, self.likelihood, self.product, self.posterior))


def four_slices(scope: Scope, axes: Axes, prior_cells: Expr, likelihood_cells: Expr) -> FourSlices:
    """The posterior is the prior times the likelihood, over the total of those products."""
    prior = _slice(scope, axes, "prior", prior_cells)
    likelihood = _slice(scope, axes, "likelihood", likelihood_cells)
    product = _slice(scope, axes, "product", prior.cells * likelihood.cells)
    posterior = _slice(scope, axes, "posterior", product.cells / product.total)
    return FourSlices(prior, likelihood, product, posterior)


def _slice(scope: Scope, axes: Axes, name: str, formula: Expr) -> Slice:
    cells, own = scope.add(f"slice_{name}", LABELS[name], formula, name), scope.within(name)
    values: tuple[Block, ...] = axes.values
    sums: tuple[Block, ...] = (cells,)
    if len(values) == 2:
        sums = (
            own.add("row_sums", "Sum", row_sums(cells), name),
            own.add("column_sums", "Sum", column_sums(cells), name),
        )
        if name != "prior":
            values = tuple(own.within(axis.role).add("axis", "Proportion", axis.values, "axis") for axis in axes.each)
    most = own.add("largest", "Largest cell", largest(cells), name)
    return Slice(name, cells, own.add("total", "Total", total(cells), name, named=True), values, sums, most)
