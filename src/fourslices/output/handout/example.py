"""The handout: a worked example, from the question to the conclusion, in parts that can be chosen by name."""

import math
from collections.abc import Collection
from itertools import filterfalse
from pathlib import Path

from fourslices.errors import bad, option, suggest
from fourslices.files.writing import Where, ending, with_suffix
from fourslices.model.bayes.slices import SLICES
from fourslices.model.extras import EXTRAS
from fourslices.model.results.exhibit import Plot
from fourslices.model.solve import Solution
from fourslices.output import views
from fourslices.output.figures import formatted, number_format
from fourslices.output.handout import continuous, own, readings
from fourslices.output.handout.charts import chart_of, heat_map
from fourslices.output.handout.exhibits import exhibits_of, parts_of, passage_of
from fourslices.output.handout.printed import Printed
from fourslices.output.handout.render.document import Document, Listing, Passage, Text
from fourslices.output.handout.render.write import DOCUMENTS, PICTURES, write_document
from fourslices.output.handout.slices import printed_slices
from fourslices.output.theme import Theme
from fourslices.study.spec import WHOLE_GRID

_TABLES = (*SLICES, "table")
_NEEDS = {
    **dict.fromkeys(("table", "chart"), "one proportion"),
    "interval": "one proportion on an automatic grid",
    "difference": "two proportions",
    **dict.fromkeys(("curves", "details"), "a prior that is not a table of weights"),
    **dict.fromkeys(("lift", "loss"), "two proportions with beta priors"),
    "bayes-factor": "two proportions with beta priors, or a testing prior",
    **{extra.module: f"a study that sets {extra.field!r}" for extra in EXTRAS},
    **dict.fromkeys(("simulation", "dot-plot", "counts"), "{draws}, say"),
    "questions": "a [[question]] in the study file",
}
"""What a study that lacks a part would need."""


def write_handout(solution: Solution, path: Where, theme: Theme, *, only: str | None, force: bool) -> Path:
    """Write it in the form that the path's ending asks for. With `only`, it is that one part, or a picture of it."""
    path = with_suffix(path, *DOCUMENTS, *PICTURES)
    if only is None and ending(path) in PICTURES:
        raise bad("the output file", str(path), f"a picture holds one part: add {option('only', 'posterior')}.")
    return write_document(_document(printed_slices(solution), only), path, theme, force=force)


def _document(printed: Printed, only: str | None) -> Document:
    study, parts = printed.study, every_part(printed)
    if only is not None:
        return Document(study.title, "", chosen(printed, parts, [_known("the part", only, parts)]))
    left_out = unusual(printed) | {_known("a part in leave_out", name, [*parts, *_NEEDS]) for name in study.leave_out}
    left_out -= {_known("a part in include", name, parts) for name in study.include}
    return own.with_own_words(study, study.source, *chosen(printed, parts, parts.keys() - left_out))


def chosen(printed: Printed, parts: dict[str, Passage], names: Collection[str]) -> list[Passage]:
    """Those parts, in the order of the page. The first slice among them has the notes on how to read it."""
    first = next((name for name in _TABLES if name in names), None)
    return [printed.guided(part) if name == first else part for name, part in parts.items() if name in names]


def unusual(printed: Printed) -> set[str]:
    """The parts that are printed only when they are asked for.

    On an automatic grid, the probability of one grid value says more about the step than about the data.
    """
    study, is_fixed = printed.study, printed.item(printed.model.axes.is_fixed)
    is_usual = {
        "subset": is_fixed or study.subset != WHOLE_GRID,
        "null": study.prior_equal or (is_fixed and study.control),
        "bayes-factor": study.prior_equal,
    }
    return {"lift", "loss", "results", "details", *filterfalse(is_usual.get, is_usual)}


def every_part(printed: Printed) -> dict[str, Passage]:
    """The parts that this study has, by their names, in the order of the page."""
    study, model, values = printed.solution
    curves, exhibits = model.curves, exhibits_of(model)
    parts = {"data": the_data(printed)}
    if groups := exhibits.pop("groups", None):
        parts["groups"] = passage_of(groups, values)
    parts |= printed.passages()
    if not study.control:
        plots = parts_of([views.prior_and_posterior(model), model.chart], values)
        parts["chart"] = Passage("Before and after the data", plots)
    parts |= {
        "probability": readings.probability(printed),
        "subset": readings.subset(printed),
        "null": readings.null_hypothesis(printed),
        "means": readings.means(printed),
    }
    if study.control:
        charts = heat_map(printed.solution), chart_of(model.chart, values)
        parts["difference"] = readings.interval(printed, views.DIFFERENCE, *charts)
    elif not values.item(model.axes.is_fixed):
        parts["interval"] = readings.interval(printed, "The posterior is added up from its lowest value.")
    if curves:
        parts["curves"] = continuous.curves(printed, curves)
    if simulation := exhibits.pop("simulation", None):
        parts |= continuous.simulated(printed, simulation)
    parts |= {name: passage_of(exhibit, values) for name, exhibit in exhibits.items()}
    if curves and curves.ratio:
        parts |= {"lift": continuous.lift(printed, curves.ratio), "loss": continuous.loss(printed, curves)}
    if curves and curves.bayes_factor:
        parts["bayes-factor"] = continuous.bayes_factor(printed, curves)
    parts["results"] = _results(printed)
    if details := [item for item in model.more if not isinstance(item, Plot | str)]:
        parts["details"] = Passage("Details", parts_of(details, values), together=False)
    lines = map(Text, values.item(model.conclusion.lines).splitlines())
    parts["conclusion"] = Passage("Conclusion", [Text(values.item(model.conclusion.headline), "answer"), *lines])
    if study.question:
        parts["questions"] = own.questions(study)
    return parts


def the_data(printed: Printed) -> Passage:
    """The opening of a handout, and of a question sheet."""
    study, rates, item = printed.study, printed.rates, printed.item
    counts: list[tuple[str, float, float]]
    counts = [(group.label, group.successes, group.trials) for group in study.group or study.groups.values()]
    counts += [(f"{group.label}, earlier", *group.earlier) for group in study.groups.values() if group.earlier]
    least = min((hits / trials for _, hits, trials in counts if hits), default=1)
    rows = [
        [
            label,
            *(f"{count:,.10g}" for count in (hits, trials - hits, trials)),
            formatted(hits / trials, number_format("rate", least)) if trials else "",
        ]
        for label, hits, trials in counts
    ]
    asked = (
        f"How probable is it that {item(rates.claim)}? What is the {rates.estimated_in_full}? "
        f"We count {item(rates.outcome)}, and a {item(rates.better('higher', 'lower'))} rate is better."
    )
    if study.group:
        asked = f"Which group is best? The four slices take one pair. {asked}"
    prior, grid, _ = map(item, printed.model.notes)
    if study.discount != 1:
        prior += f" The earlier counts have the weight {study.discount:g}."
    table = Listing(("Group", "Successes", "Failures", "Trials", "Observed rate"), rows)
    return Passage("The question and the data", [Text(asked), table, Text(f"{prior} {grid}")])


def _results(printed: Printed) -> Passage:
    """The table of results, and the settings that its rows speak of."""
    model, rates, item = printed.model, printed.rates, printed.item
    asked = (rates.level, rates.line, rates.ratio_threshold, rates.margin)
    settings = [f"{each.label}: {item(each):.10g}." for each in asked if each and not math.isnan(item(each))]
    why = [each for each in model.more if isinstance(each, str)]
    return Passage("Results", [*parts_of([model.results], printed.values), Text(" ".join(settings + why), "note")])


def _known(field: str, name: str, parts: Collection[str]) -> str:
    """The part that a name means. For one rate, a slice's name means its table."""
    spelled = name.strip().lower().replace("_", "-").replace(" ", "-")
    if spelled in parts:
        return spelled
    if spelled in SLICES:
        return "table"
    if spelled in _NEEDS:
        needs = _NEEDS[spelled].format(draws=option("draws", 1000))
        raise bad(field, name, f"this study has no such part. It needs {needs}.")
    raise bad(field, name, suggest(spelled, parts))
