"""A study's results, for use from Python."""

import os
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import pandas as pd

from fourslices.api.loading import load_study, study_to_answer
from fourslices.errors import InputError, bad, suggest
from fourslices.files.writing import Where, ending
from fourslices.model.bayes.axes import axis_name
from fourslices.model.bayes.slices import SLICES
from fourslices.model.solve import Solution, solve
from fourslices.output.summary import everything, summary
from fourslices.output.theme import load_theme
from fourslices.study.clashes import refuse_clashes
from fourslices.study.group import GROUPS, key_of
from fourslices.study.limits import Results
from fourslices.study.spec import Study

if TYPE_CHECKING:
    from fourslices.output.handout.render.picture import Picture


class Result:
    """An analysed study: its answer, slices, results and charts.

    The slices have the treatment's proportion down the rows, descending, and the control's across.
    For one proportion each slice is a Series, and `table` has all four.
    """

    def __init__(self, solution: Solution) -> None:
        self._solution, self._values, self.study = solution, solution.values, solution.study

    @property
    def answer(self) -> str:
        """The conclusion, in the workbook's words."""
        return str(self._values.item("answer"))

    @property
    def prior(self) -> Any:
        return self._slice("prior")

    @property
    def likelihood(self) -> Any:
        """The likelihood, divided by exp(summary["likelihood_log_scale"]), which is 1 for small samples."""
        return self._slice("likelihood")

    @property
    def product(self) -> Any:
        return self._slice("product")

    @property
    def posterior(self) -> Any:
        return self._slice("posterior")

    @property
    def table(self) -> pd.DataFrame:
        """A row for each model, with the four slices across."""
        axes = self._axes()
        index = axes[0] if len(axes) == 1 else pd.MultiIndex.from_product(axes)
        return pd.DataFrame({name: self._column(f"slice_{name}") for name in SLICES}, index)

    @property
    def difference(self) -> "pd.Series[float]":
        """The grid's probability of each value of treatment minus control."""
        if not self.study.control:
            raise InputError("this study has one proportion, so it has no difference. Use posterior.")
        index = pd.Index(self._column("difference_values"), name="difference")
        return pd.Series(self._column("difference_probabilities"), index, name="probability")

    @property
    def draws(self) -> pd.DataFrame:
        """The simulation: a row for each draw."""
        if not self.study.draws:
            raise InputError("this study has no simulation: analyse it with draws=1000, say.")
        names = (*GROUPS, "difference") if self.study.control else ("",)
        return pd.DataFrame({name or "proportion": self._column(key_of(name, "draws")) for name in names})

    @property
    def summary(self) -> "pd.Series[Any]":
        """Each single result by its public name. One that this study does not have is None."""
        return pd.Series(summary(self._values), dtype=object, name="summary")

    def to_dict(self) -> Results:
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
        if name and name not in plots:
            raise bad("name", name, suggest(name, plots))
        return plots[name or "answer"]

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
        from fourslices.output.handout.example import write_handout

        if not isinstance(path, str | os.PathLike):
            raise bad("path", type(path).__name__, "give a file's name, since its ending chooses the format.")
        refuse_clashes((paper and "paper", ending(path)))
        return write_handout(self._solution, path, load_theme(theme, paper), only=only, force=force)

    def __repr__(self) -> str:
        return f"<Result: {self.answer}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A study gives the same result every time, so it is all that a pickle needs."""
        return analyse, (self.study,)

    def _repr_html_(self) -> str:
        from fourslices.output.handout.notebook import notebook_html

        return notebook_html(self._solution)

    def _column(self, key: str) -> Any:
        return self._values[key].flatten()

    def _axes(self) -> list[Any]:
        return [pd.Index(self._column(axis_name(role)), name=role or "proportion") for role in self.study.groups]

    def _slice(self, name: str) -> Any:
        values = self._values[f"slice_{name}"].copy()
        return pd.DataFrame(values, *self._axes()) if self.study.control else pd.Series(values.ravel(), *self._axes())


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
    options["prior_from"] = _as_study("prior_from", options.get("prior_from"))
    typed = [name for name, value in options.items() if value is not None]
    return Result(solve(study_to_answer(_as_study("study", study), options, typed)))


def _as_study(name: str, given: object) -> Study | None:
    if isinstance(given, str | os.PathLike):
        return load_study(given)
    if isinstance(given, Study | None):
        return given
    if isinstance(given, Result):
        return given.study
    raise bad(name, given, "give a Study, a template's name or a file. For a DataFrame, use read_data first.")
