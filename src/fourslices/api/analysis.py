"""A study's results, for use from Python."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import pandas as pd

from fourslices.api.loading import load_study, study_to_answer
from fourslices.errors import InputError, bad, suggest
from fourslices.files.writing import Where
from fourslices.formula.expression import Block
from fourslices.model.solve import Solution, solve
from fourslices.output.summary import everything, summaries
from fourslices.output.theme import load_theme
from fourslices.study.clashes import refuse_clashes
from fourslices.study.spec import Study

if TYPE_CHECKING:
    from fourslices.output.handout.render.picture import Picture


class Result:
    """The four slices have the treatment's proportion down the rows, descending, and the control's across.

    For one proportion each slice is a Series, and `table` has all four.
    """

    def __init__(self, solution: Solution) -> None:
        self._solution, self._model, self._values = solution, solution.model, solution.values
        self.study = solution.study

    @property
    def answer(self) -> str:
        """The conclusion, in the workbook's words."""
        return str(self._values.item(self._model.front.answer))

    @property
    def prior(self) -> Any:
        return self._slice(self._model.slices.prior.cells)

    @property
    def likelihood(self) -> Any:
        """Divided by exp(summary["likelihood_log_scale"]), which is 1 for small samples."""
        return self._slice(self._model.slices.likelihood.cells)

    @property
    def product(self) -> Any:
        return self._slice(self._model.slices.product.cells)

    @property
    def posterior(self) -> Any:
        return self._slice(self._model.slices.posterior.cells)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each model, with the four slices across."""
        axes = self._axes()
        index = axes[0] if len(axes) == 1 else pd.MultiIndex.from_product(axes)
        return pd.DataFrame({each.name: self._values[each.cells].flatten() for each in self._model.slices}, index)

    @property
    def difference(self) -> "pd.Series[float]":
        """The grid's probability of each value of treatment minus control."""
        if (found := self._model.read_off.difference) is None:
            raise InputError("this study has one proportion, so it has no difference. Use posterior.")
        return pd.Series(
            self._values[found.probabilities].flatten(), self._index(found.values, "difference"), name="probability"
        )

    @property
    def draws(self) -> pd.DataFrame:
        """The simulation: a row for each draw."""
        if not self.study.draws:
            raise InputError("this study has no simulation: analyse it with draws=1000, say.")
        names = (
            {f"{name}_draws": name for name in ("treatment", "control", "difference")}
            if self.study.control
            else {"draws": "proportion"}
        )
        return pd.DataFrame({name: self._values[key].flatten() for key, name in names.items()})

    @property
    def summary(self) -> "pd.Series[Any]":
        """Each single result by its public name. One that this study does not have is None."""
        return pd.Series(summaries(self._values)[0], dtype=object, name="summary")

    def to_dict(self) -> dict[str, Any]:
        """Every result by its public name, lists included, as `show --json` prints them."""
        return everything(self._values)

    @property
    def plots(self) -> dict[str, "Picture"]:
        """Each chart by name. A chart shows in a notebook, and its `save` writes PNG or SVG."""
        from fourslices.output.handout.notebook import pictures

        return pictures(self._solution)

    def plot(self, name: str | None = None) -> "Picture":
        """One chart.

        Args:
            name: A key of `plots`. The default is the chart that goes with the answer.
        """
        plots = self.plots
        if name is not None and name not in plots:
            raise bad("name", name, suggest(name, plots))
        return plots[name or next(iter(plots))]

    def to_excel(
        self,
        path: Where | IO[bytes],
        *,
        plain: bool = False,
        layout: str | None = None,
        theme: Where | None = None,
        force: bool = False,
    ) -> Any:
        """Write the live workbook, and return where it went.

        Args:
            path: A file ending in .xlsx, or an open binary file such as a BytesIO.
            plain: Write only the chapter's calculation, in its own formulas.
            layout: "sheets" for a sheet for each slice, or "stacked" for all down one.
            theme: A TOML file of fonts and colours.
            force: Replace the file even if someone has edited it.
        """
        from fourslices.output.workbook.write import book_of, write_workbook
        from fourslices.output.workbook.writer.package import package

        refuse_clashes((layout and "layout", *self.study.names()))
        solution = solve(self.study, plain=True) if plain else self._solution
        if isinstance(path, str | os.PathLike):
            return write_workbook(solution, path, load_theme(theme), layout=layout, force=force)
        path.write(package(book_of(solution, layout), load_theme(theme), solution.values))
        return path

    def to_handout(
        self,
        path: Where,
        *,
        paper: str | None = None,
        only: str | None = None,
        theme: Where | None = None,
        force: bool = False,
    ) -> Path:
        """Write the worked example, and return its path.

        Args:
            path: A file ending in .pdf, .html or .docx; with `only`, also .png or .svg.
            paper: "a4", the default, or "letter".
            only: One part alone, such as "posterior".
            theme: A TOML file of fonts and colours.
            force: Replace the file even if someone has edited it.
        """
        from fourslices.output.handout.write import write_handout

        if not isinstance(path, str | os.PathLike):
            raise bad("path", type(path).__name__, "give a file's name, since its ending chooses the format.")
        refuse_clashes((paper and "paper", Path(path).suffix.lower()))
        return write_handout(self._solution, path, load_theme(theme), paper=paper or "a4", only=only, force=force)

    def __repr__(self) -> str:
        return f"<Result: {self.answer}>"

    def __reduce__(self) -> tuple[Callable[[Study], "Result"], tuple[Study]]:
        """A study gives the same result every time, so it is all that a pickle needs."""
        return analyse, (self.study,)

    def _repr_html_(self) -> str:
        from fourslices.output.handout.notebook import notebook_html

        return notebook_html(self._solution)

    def _index(self, values: Block, name: str) -> "pd.Index[float]":
        points: list[float] = self._values[values].ravel().tolist()
        return pd.Index(points, name=name)

    def _axes(self) -> list["pd.Index[float]"]:
        return [self._index(axis.values, axis.role or "proportion") for axis in self._model.axes.each]

    def _slice(self, cells: Block) -> "pd.DataFrame | pd.Series[float]":
        axes, values = self._axes(), self._values[cells].copy()
        return pd.DataFrame(values, axes[0], axes[1]) if len(axes) == 2 else pd.Series(values.ravel(), axes[0])


def analyse(study: Study | Where | None = None, **options: Any) -> Result:
    """Work out the four slices and all that follows from them.

    Args:
        study: A Study, a template's name, a study file or a fourslices workbook.
        **options: These override it. Each may be a value, or text as on the command line.
            Counts: treatment="14/15" and control; counts for one proportion; group=["A=1/9", ...].
            Each group's: treatment_label, treatment_prior, treatment_grid and the control's; label, prior, grid, above.
            prior_from: an earlier Study, Result or file.
            Any other argument of Study, such as level, outcome, margin or effect_prior.
    """
    if not isinstance(study, Study | str | os.PathLike | None):
        raise bad("study", study, "give a Study, a template's name or a file. For a DataFrame, use read_data first.")
    chosen = study if isinstance(study, Study) or study is None else load_study(study)
    if not isinstance(earlier := options.get("prior_from"), Study | None):
        options["prior_from"] = earlier.study if isinstance(earlier, Result) else load_study(earlier)
    return Result(solve(study_to_answer(chosen, options)))
