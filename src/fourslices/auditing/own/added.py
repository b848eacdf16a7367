"""Describe the results that somebody has added to a workbook of ours, as those of a hand-made one are."""

from itertools import product

import numpy as np

from fourslices.auditing.findings import Audit, Expected
from fourslices.auditing.geometry import cells_of, top_left
from fourslices.auditing.handmade.descriptions import Probe
from fourslices.auditing.handmade.labels import Groups
from fourslices.auditing.handmade.readings import Reader
from fourslices.auditing.handmade.tables import ModelTable
from fourslices.auditing.own.formulas import Formulas
from fourslices.files.areas import Area
from fourslices.formula.expression import BlockValues


def read_added(audit: Audit, cells: list[Area], formulas: Formulas, right: BlockValues, expected: Expected) -> None:
    calc, areas = formulas.calc, formulas.areas
    axes = [right[key].ravel() for key in ("treatment_grid", "control_grid", "grid_values") if key in right]
    models = np.array(list(product(*axes)))
    slices = [cells_of(area) for key, area in areas.items() if key.startswith("slice_") and axes]
    tables = [ModelTable(calc, each, (each,) * len(axes), models) for each in slices]
    names = [str(audit.inputs.get(f"{role}_label")) for role in ("treatment", "control")]
    posteriors = {
        table: Groups(names[: len(axes)], 0) for table in tables if table.area == areas.get("slice_posterior")
    }
    reader = Reader(Probe(calc, tables), posteriors, expected)
    blocks = (block.area if block.formula else area for area in cells if (block := calc.block(top_left(area))))
    audit.readings = reader.readings(dict.fromkeys(blocks))
    audit.findings += reader.findings
