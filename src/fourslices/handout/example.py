"""The handout: a worked example, from the question to the conclusion, in parts that can be chosen by name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from fourslices.bayes.slices import SLICES
from fourslices.errors import bad, suggest
from fourslices.handout import continuous, own, readings, results
from fourslices.handout.slices import Slices
from fourslices.model.solve import Solution
from fourslices.pages.document import Document, Listing, Section, Text
from fourslices.report.figures import show


@dataclass(frozen=True)
class Choice:
    """A part that a handout can hold."""

    make: Callable[[], Section]
    is_usual: bool = True
    lacks: str = ""
    """Why this study cannot have it, and what to do about that."""


def choices(slices: Slices) -> dict[str, Choice]:
    """Every part by its name, in the order of the page."""
    solution, study = slices.solution, slices.solution.study
    no_curves = "" if "treatment_curve" in solution.values else "this study's prior has no beta curves."
    no_draws = "" if study.draws else "this study has no simulation. Add --draws 1000."
    no_questions = "" if getattr(study, "question", ()) else "this study has none. Add a [[question]] to its file."
    is_window = solution.values.item("grid_is_window")
    return {
        "data": Choice(partial(question, slices)),
        **{name: Choice(partial(slices.section, name)) for name in SLICES},
        "means": Choice(partial(readings.means, slices)),
        "subset": Choice(partial(readings.subset, slices), study.subset != (0, 1, 0, 1) or not is_window),
        "null": Choice(partial(readings.null_hypothesis, slices), bool(study.prior_equal) or not is_window),
        "difference": Choice(partial(readings.difference, slices)),
        "curves": Choice(partial(continuous.curves, solution), lacks=no_curves),
        "simulation": Choice(partial(continuous.simulation, solution), lacks=no_draws),
        "dot-plot": Choice(partial(continuous.dot_plots, solution), lacks=no_draws),
        "counts": Choice(partial(continuous.grouped_counts, solution), lacks=no_draws),
        "lift": Choice(partial(results.lift, solution), False, no_curves),
        "loss": Choice(partial(results.loss, solution), False, no_curves),
        "bayes-factor": Choice(partial(results.bayes_factor, solution), False, no_curves),
        "results": Choice(partial(results.results, solution), False),
        "conclusion": Choice(partial(results.conclusion, solution)),
        "questions": Choice(partial(own.questions, study), lacks=no_questions),
    }


def worked_example(solution: Solution) -> Document:
    study, parts = solution.study, choices(Slices(solution))
    left_out = [_known("a part in leave_out", name, parts) for name in getattr(study, "leave_out", ())]
    included = [_available("a part in include", name, parts) for name in getattr(study, "include", ())]
    sections = [
        part.make()
        for name, part in parts.items()
        if name in included or (part.is_usual and not part.lacks and name not in left_out)
    ]
    sections = [own.introduction(study), *sections, own.closing(study)]
    return Document(
        study.title, study.source, tuple(each for each in sections if each.parts), getattr(study, "course", "")
    )


def one_part(solution: Solution, name: str) -> Section:
    """A slice that stands alone takes with it the notes on how to read it."""
    slices = Slices(solution)
    parts = choices(slices)
    name = _available("the part", name, parts)
    section = parts[name].make()
    notes = [replace(text, style="note") for text in slices.guide()] if name in SLICES else []
    return replace(section, parts=(*section.parts, *notes))


def question(slices: Slices) -> Section:
    study, values = slices.solution.study, slices.values
    rows = tuple(
        (
            group.label,
            *(f"{count:,}" for count in (group.successes, group.failures, group.trials)),
            show(group.successes / group.trials, "amount") if group.trials else "",
        )
        for group in study.groups.values()
    )
    asked = (
        f"Does {study.treatment.label} have a {'lower' if study.lower_is_better else 'higher'} proportion "
        f"than {study.control.label}, and by how much?"
    )
    window = values.item("grid_note") if values.item("grid_is_window") else ""
    return Section(
        "The question and the data",
        (
            Text(asked),
            Listing(("Group", "Successes", "Failures", "Trials", "Observed proportion"), rows),
            Text(f"{values.item('prior_note')} {window}".strip()),
            *slices.guide(),
        ),
    )


def _known(field: str, name: str, parts: dict[str, Choice]) -> str:
    spelled = name.strip().lower().replace("_", "-").replace(" ", "-")
    if spelled not in parts:
        raise bad(field, name, suggest(spelled, parts))
    return spelled


def _available(field: str, name: str, parts: dict[str, Choice]) -> str:
    spelled = _known(field, name, parts)
    if parts[spelled].lacks:
        raise bad(field, name, parts[spelled].lacks)
    return spelled
