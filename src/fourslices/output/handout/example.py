"""The handout: a worked example, from the question to the conclusion, in parts that can be chosen by name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from fourslices.errors import bad, suggest
from fourslices.model.bayes.slices import SLICES
from fourslices.model.extras import PARTS
from fourslices.model.results.exhibit import Exhibit
from fourslices.model.solve import Solution
from fourslices.output.figures import show
from fourslices.output.handout import continuous, own, readings, results
from fourslices.output.handout.bayes_table import BayesTable
from fourslices.output.handout.charts import words_of
from fourslices.output.handout.printed import Printed
from fourslices.output.handout.render.document import Document, Listing, Section, Text
from fourslices.output.handout.slices import Slices
from fourslices.study.spec import WHOLE_GRID

_TABLES = (*SLICES, "table")
_ALWAYS = ("data", *SLICES, "means", "subset", "null", "results", "conclusion")
_NEEDS = {
    **dict.fromkeys(("table", "chart"), "one proportion"),
    "difference": "two proportions",
    **dict.fromkeys(("curves", "details"), "a prior that is not a table of weights"),
    **dict.fromkeys(("lift", "loss"), "two proportions with beta priors"),
    "bayes-factor": "two proportions with beta priors, or a testing prior",
    **{part.module: f"the study's {part.field}" for part in PARTS},
    **dict.fromkeys(("simulation", "dot-plot", "counts"), "--draws 1000, say"),
    "questions": "a [[question]] in the study file",
}
"""What a study that lacks one of the other parts would need."""


@dataclass(frozen=True)
class Choice:
    """A part that a handout can hold."""

    make: Callable[[], Section]
    is_usual: bool = True


def printed_slices(solution: Solution, *, is_worked: bool = True) -> Slices | BayesTable:
    return (Slices if solution.study.control else BayesTable)(solution, is_worked=is_worked)


def worked_example(solution: Solution) -> Document:
    study, printed = solution.study, printed_slices(solution)
    parts = _choices(printed)
    left_out = [_known("a part in leave_out", name, parts) for name in study.leave_out]
    included = [_available("a part in include", name, parts) for name in study.include]
    names = [name for name, part in parts.items() if name in included or (part.is_usual and name not in left_out)]
    made = {name: parts[name].make() for name in names}
    if first := next((name for name in names if name in _TABLES), None):
        made[first] = replace(made[first], parts=(*made[first].parts, *printed.guide()))
    sections = own.introduction(study), *made.values(), own.closing(study)
    return Document(study.title, study.source, tuple(each for each in sections if each.parts), study.course)


def one_part(solution: Solution, name: str) -> Section:
    """A slice that stands alone takes with it the notes on how to read it."""
    printed = printed_slices(solution)
    parts = _choices(printed)
    name = _available("the part", name, parts)
    section = parts[name].make()
    notes = printed.guide() if name in _TABLES else ()
    return replace(section, parts=(*section.parts, *notes))


def exhibits_of(solution: Solution) -> dict[str, list[Exhibit]]:
    """What each optional part shows of itself."""
    model = solution.model
    shown = {
        part.module: [exhibit for exhibit in addition.exhibits if not exhibit.is_listing]
        for (part, _), addition in zip(model.design.parts, model.additions, strict=True)
    }
    return {name: exhibits for name, exhibits in shown.items() if exhibits}


def _choices(printed: Slices | BayesTable) -> dict[str, Choice]:
    """The parts that this study has, in the order of the page."""
    solution = printed.solution
    study, curves, exhibits = solution.study, solution.model.evidence.curves, exhibits_of(solution)
    parts = {"data": Choice(partial(_data, solution))}

    def add(name: str, make: Callable[..., Section], *more: object, is_usual: bool = True) -> None:
        parts[name] = Choice(partial(make, solution, *more), is_usual)

    if study.group:
        add("groups", results.optional, exhibits.pop("groups"))
    if isinstance(printed, Slices):
        parts |= {name: Choice(partial(printed.section, name)) for name in SLICES}
    else:
        parts["table"] = Choice(printed.section)
        add("chart", readings.prior_and_posterior)
    parts["means"] = Choice(partial(readings.means, printed))
    # In a window, the probability of one grid value says more about the step than about the data.
    is_whole = bool(solution.values.item(solution.model.axes.is_fixed))
    add("subset", readings.subset, is_usual=is_whole or study.subset != WHOLE_GRID)
    add("null", readings.null_hypothesis, is_usual=(is_whole and bool(study.control)) or bool(study.prior_equal))
    if study.control:
        add("difference", readings.difference)
    if curves:
        add("curves", continuous.curves, curves)
    for exhibit in exhibits.pop("simulation", ()):
        add("simulation", continuous.simulation, exhibit)
        add("dot-plot", continuous.dot_plots)
        add("counts", continuous.grouped_counts, exhibit)
    for name, shown in exhibits.items():
        add(name, results.optional, shown)
    if curves and curves.ratio:
        add("lift", results.lift, curves, is_usual=False)
        add("loss", results.loss, curves, is_usual=False)
    if curves and curves.bayes_factor is not None:
        add("bayes-factor", results.bayes_factor, curves, is_usual=False)
    add("results", results.results, is_usual=False)
    if curves:
        add("details", results.details, is_usual=False)
    add("conclusion", results.conclusion)
    if study.question:
        parts["questions"] = Choice(partial(own.questions, study))
    return parts


def question(printed: Printed) -> Section:
    """The opening of a question sheet."""
    data = _data(printed.solution)
    return replace(data, parts=(*data.parts, *printed.guide()))


def _data(solution: Solution) -> Section:
    study, model, values = solution.study, solution.model, solution.values
    counts: list[tuple[str, float, float]]
    counts = [(group.label, group.successes, group.trials) for group in study.group or study.groups.values()]
    counts += [(f"{group.label}, earlier", *group.earlier) for group in study.groups.values() if group.earlier]
    rows = tuple(
        (
            label,
            *(f"{count:,.10g}" for count in (hits, trials - hits, trials)),
            show(hits / trials, "amount") if trials else "",
        )
        for label, hits, trials in counts
    )
    of = f" of {study.outcome}" if study.outcome else ""
    asked = f"What is the proportion{of}, and is it above {study.treatment.above:.10g}?"
    if study.control:
        side = "lower" if study.lower_is_better else "higher"
        asked = f"Does {study.treatment.label} have a {side} proportion{of} than {study.control.label}? By how much?"
    if study.group:
        asked = f"Which group is best? The four slices take one pair. {asked}"
    prior, grid, _ = (words_of(note, values) for note in model.notes)
    if study.discount != 1:
        prior += f" The earlier counts have the weight {study.discount:g}."
    return Section(
        "The question and the data",
        (
            Text(asked),
            Listing(("Group", "Successes", "Failures", "Trials", "Observed proportion"), rows),
            Text(prior if values.item(model.axes.is_fixed) else f"{prior} {grid}"),
        ),
    )


def _known(field: str, name: str, parts: dict[str, Choice]) -> str:
    spelled = name.strip().lower().replace("_", "-").replace(" ", "-")
    if spelled not in (*_ALWAYS, *_NEEDS):
        raise bad(field, name, suggest(spelled, parts))
    return "table" if spelled in SLICES and "table" in parts else spelled


def _available(field: str, name: str, parts: dict[str, Choice]) -> str:
    spelled = _known(field, name, parts)
    if spelled not in parts:
        raise bad(field, name, f"this study has no such part. It needs {_NEEDS[spelled]}.")
    return spelled
