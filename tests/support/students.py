"""A student who fills in an exercise workbook by copying the worked cells, and answers from what the questions say."""

import re

import numpy as np
import openpyxl
from openpyxl.formula.translate import Translator

from fourslices.classroom.record import read_record
from support.programs import named_cell

SLICES = ("prior", "likelihood", "product", "posterior")
FAULTS = {
    "typed": "likelihood",
    "exchanged": "likelihood",
    "no prior": "product",
    "short total": "posterior",
    "divides likelihood": "posterior",
}


def named_range(workbook, name):
    sheet, cells = next(iter(workbook.defined_names[name].destinations))
    return workbook[sheet][cells.replace("$", "")]


def numbers(workbook, name):
    return np.array([[cell.value for cell in row] for row in named_range(workbook, name)], float)


def slices_of(workbook, prior):
    """Worked out from the workbook's own axes and counts, by none of the package's code."""
    axes, logs = {}, 0
    for role in ("treatment", "control") if "control_grid" in workbook.defined_names else ("",):
        p = axes[role] = numbers(workbook, f"{role}_grid" if role else "grid_values")
        s, n = (named_cell(workbook, f"{role}_{count}".lstrip("_")).value for count in ("successes", "trials"))
        with np.errstate(divide="ignore"):
            logs = logs + (s * np.log(p) if s else 0) + ((n - s) * np.log(1 - p) if n - s else 0) + 0 * p
    likelihood = np.exp(logs if logs.max() > -200 else logs - logs.max())
    product = prior * likelihood
    return axes, dict(zip(SLICES, (prior, likelihood, product, product / product.sum()), strict=True))


def answer_to(words, axes, posterior, labels):
    """The answer to a usual question, read from its words alone."""
    figures = [float(each) for each in re.findall(r"(?<= )-?\d+\.\d+", words)]
    value = axes[""] if "" in axes else (axes["treatment"] - axes["control"]).round(12)
    if "cumulative" in words:
        return min(each for each in value.ravel() if posterior[value <= each].sum() >= figures[-1] - 1e-12)
    if "probability set" in words:
        order = np.argsort(-posterior.ravel())
        taken = value.ravel()[order[: posterior.ravel()[order].cumsum().searchsorted(0.9) + 1]]
        return taken.min() if "lowest" in words else taken.max()
    tests = {
        "are equal": lambda: value == 0,
        "has a higher": lambda: value > 0,
        "is exactly": lambda: value == figures[0],
        "is at least": lambda: value >= figures[0],
        "is below": lambda: value < figures[0],
        "is above": lambda: value > figures[0],
    }
    for phrase, test in tests.items():
        if phrase in words:
            return posterior[test()].sum()
    for role, axis in axes.items():
        subject = f"the proportion for {re.escape(labels[role])}" if role else "the proportion"
        if found := re.search(rf"{subject} is (?:from (\S+) to )?(\d\.\d+)", words):
            posterior = posterior * (axis >= float(found[1] or found[2])) * (axis <= float(found[2]))
    return posterior.sum()


def fill_in(folder, number, target, fault=None, **cells):
    """The work of the student at this place in the folder's roster. `cells` are then typed in, by defined name."""
    exercise = read_record(folder)
    student = exercise.students[number]
    workbook = openpyxl.load_workbook(folder / f"{student.stem}.xlsx")
    axes, slices = slices_of(workbook, exercise.key(student).slices["prior"])
    for name in SLICES:
        worked = named_cell(workbook, f"worked_{name}")
        copy = Translator(_spoiled(worked.value, name, fault), worked.coordinate)
        for row, values in zip(named_range(workbook, f"slice_{name}"), slices[name].tolist(), strict=True):
            for cell, value in zip(row, values, strict=True):
                cell.value = value if fault == "pasted" else copy.translate_formula(cell.coordinate)
        if (fault, name) == ("typed", "likelihood"):
            row[1].value = 0.5
    if fault == "short total":
        total = named_cell(workbook, "product_total")
        total.value = "=SUM(C9:K15)"
    labels = {role: group.label for role, group in exercise.study.groups.items()}
    for question in student.questions:
        if not question.is_own:
            cell = named_cell(workbook, question.name)
            cell.value = round(float(answer_to(cell.offset(0, -1).value, axes, slices["posterior"], labels)), 4)
    for name, value in cells.items():
        named_cell(workbook, name).value = value
    target.parent.mkdir(parents=True, exist_ok=True)
    workbook.save(target)
    return target


def _spoiled(formula, name, fault):
    if (fault, name) == ("exchanged", "likelihood"):
        other = {"successes": "failures", "failures": "successes"}
        return re.sub("(?<=treatment_)(successes|failures)", lambda found: other[found[1]], formula)
    if (fault, name) == ("no prior", "product"):
        return "=" + formula.partition("*")[2]
    if (fault, name) == ("divides likelihood", "posterior"):
        return formula.replace("Product!", "Likelihood!", 1)
    return formula
