"""One proportion's slices on a page, as the textbooks print them: a row for each model, and the four steps across."""

from collections.abc import Collection

from fourslices.model.bayes.slices import LABELS, SLICES
from fourslices.model.solve import Solution
from fourslices.output import excerpt, views
from fourslices.output.handout.printed import Place, Printed, is_even, with_powers
from fourslices.output.handout.render.document import Cell, Matrix, Section, Span, Text
from fourslices.study.prior import PriorKind

_MOST_ROWS = 25


class BayesTable(Printed):
    def __init__(self, solution: Solution, *, is_worked: bool = True) -> None:
        super().__init__(solution, excerpt.window(solution.values, _MOST_ROWS, 2), is_worked=is_worked)

    def guide(self) -> tuple[Text, ...]:
        worked = " The worked row is underlined." if self.is_worked else ""
        return Text(f"Each row is a model: a value of the proportion.{worked}", "note"), self._note()

    def filled(self) -> tuple[Section, ...]:
        return (self.section(),)

    def to_fill(self) -> tuple[Section, ...]:
        return (self.section(self.blanks),)

    def section(self, blank: Collection[Place] = ()) -> Section:
        """With `blank`, those rows are left for a student. Their prior is given unless it is flat."""
        (side,), (label,) = self.sides, self.labels(self.worked)
        left = SLICES if is_even(self.whole["prior"]) else SLICES[1:]

        def cell(name: str, place: Place) -> Cell:
            if place in blank and name in left:
                return Cell("", ("blank",))
            return Cell(self.scales[name].figure(self.whole[name][place]), self._worked_role(place))

        rows = (
            tuple(Cell(text, ("axis",)) for text in ("Proportion", *LABELS.values())),
            *((Cell(side.label(row), ("axis",)), *(cell(name, (row, 0)) for name in SLICES)) for row in side.places),
            (
                Cell("Sum", ("axis",)),
                *(Cell(self.scales[name].figure(self.whole[name].sum()), ("sum",)) for name in SLICES),
            ),
        )
        working = (
            f"For {label}, the prior is {self._prior_working()}{self._result('prior')}, and the likelihood ",
            *side.formula(self.worked[0]),
            f" = {self._result('likelihood')}. The product is {self._product_working()}, "
            f"and the posterior {self._posterior_working()}.",
        )
        steps = (Text((Span(f"{LABELS[name]}. ", "bold"), *with_powers(self._sentence(name)))) for name in SLICES)
        worked = Text(working if self.is_worked else "", "worked")
        return Section("The four slices", (*steps, worked, Matrix(rows, caption=self._factors())))

    def _sentence(self, name: str) -> str:
        if name == "prior" and is_even(prior := self.whole["prior"]):
            return f"What is believed before the data: the {prior.size:,} models are equally probable."
        study, model = self.solution.study, self.solution.model
        if name == "prior" and model.design.prior == PriorKind("beta") and not study.treatment.earlier:
            return "What is believed before the data: the beta curve's height at each value, scaled to add up to 1."
        return views.how_made(name, model) + (self._constant() if name == "likelihood" else "")

    def _factors(self) -> str:
        scale = self.scales["likelihood"]
        return f"Multiply each likelihood and each product by {scale.factor}." if scale.power else ""
