"""The handout: a worked example, from the question to the conclusion."""

from fourslices.formula.expression import Values
from fourslices.handout import page
from fourslices.handout.charts import chart_of, heat_map
from fourslices.handout.slices import Slices
from fourslices.model.slices import SLICES
from fourslices.model.solve import Solution
from fourslices.pages.document import Beside, Document, Section
from fourslices.report import excerpt, plots, tables
from fourslices.report.figures import figure, show


def question(slices: Slices) -> Section:
    study, values = slices.solution.study, slices.values
    rows = [
        (
            group.label,
            *(f"{count:,}" for count in (group.successes, group.failures, group.trials)),
            show(group.successes / group.trials, "amount") if group.trials else "",
        )
        for group in study.groups.values()
    ]
    asked = (
        f"Does {study.treatment.label} have a {'lower' if study.lower_is_better else 'higher'} proportion "
        f"than {study.control.label}, and by how much?"
    )
    return page.section(
        "The question and the data",
        page.text(f"{asked} Below, the first is the treatment and the second the control."),
        page.table(("Group", "Successes", "Failures", "Trials", "Observed proportion"), rows),
        page.text(
            f"{values.item('prior_note')} {values.item('grid_note') if values.item('grid_is_window') else ''}".strip()
        ),
        *slices.guide(),
    )


def results(plan: tables.Table, values: Values) -> page.Item:
    table = plan.within(values)
    return page.table(
        (table.title, *table.columns), ((label, *(figure(values, key) for key in keys)) for label, keys in table.rows)
    )


def worked_example(solution: Solution) -> Document:
    study, values, slices = solution.study, solution.values, Slices(solution)
    rows, note = excerpt.difference_rows(values, 21)
    difference = page.table([values.blocks[key].label for key in tables.DIFFERENCE], rows, labelled=False)
    sections = [
        question(slices),
        *map(slices.section, SLICES),
        page.section(
            "The difference",
            page.text(f"The difference is treatment minus control. {note}"),
            Beside((difference,), (heat_map(values), chart_of(plots.GRID_DIFFERENCE, values))),
        ),
    ]
    if "treatment_curve" in values:
        curves = " and ".join(
            f"beta({figure(values, f'{role}_beta_a')}, {figure(values, f'{role}_beta_b')}) for {group.label}"
            for role, group in study.groups.items()
        )
        opening = "If the proportions differ, and may" if study.prior_equal else "If the proportions may"
        sections.append(
            page.section(
                "The beta curves",
                page.text(f"{opening} take any value, their posteriors are {curves}."),
                page.beside(*(chart_of(plot, values) for plot in plots.CURVES)),
            )
        )
    if study.draws:
        drawn = [chart_of(plot, values) for plot in plots.SIMULATED]
        opening = (
            f"These are {study.draws:,} pairs drawn from the posteriors. "
            "The share of them above the line of equality estimates P(higher)."
        )
        sections.append(
            page.section(
                "Simulation",
                page.text(opening),
                results(tables.SIMULATION, values),
                page.beside(*drawn[:2]),
                page.beside(*drawn[2:]),
            )
        )
    conclusion = page.section(
        "Conclusion",
        page.text(values.item("answer"), "answer"),
        page.text(values.item("caution")),
        page.text(figure(values, "ratio_note")),
        results(tables.RESULTS, values),
        page.text(tables.settings(study), "note"),
    )
    return page.document(study.title, study.source, *sections, conclusion)
