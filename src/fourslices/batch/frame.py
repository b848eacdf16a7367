"""Many comparisons, from a DataFrame to a DataFrame."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pandas as pd

from fourslices.batch.summarise import KEYS, LOT, summarise
from fourslices.data.cells import as_text
from fourslices.data.comparisons import read_comparisons
from fourslices.data.reading import Reading
from fourslices.errors import bad
from fourslices.workers import cores


def analyse_many(
    frame: pd.DataFrame, *, columns: Mapping[str, str] | None = None, rows: str | None = None, **options: Any
) -> pd.DataFrame:
    """The results of many comparisons, or of many single proportions.

    Args:
        frame: A row for each comparison, with treatment_successes, treatment_trials, control_successes and
            control_trials; or for each proportion, with successes and trials; or for each group of a comparison, with
            study, group, successes and trials. Failures may replace trials. A column such as level is a setting.
        columns: Our names with the frame's, as in {"study": "author"}.
        rows: Where a group has several rows: "sum" adds them up, and "last" takes them as running totals.
        **options: Settings for every row, as in level=0.95 or lower_is_better=True.

    Returns:
        The frame's own columns and index, with a column for each result. A refused row has its reason in `error`.
        A column that is not read but has a result's name gains the ending `_given`.
        Where several rows make one comparison, it has the first one's index, and the columns on which they agree.
        `attrs["source"]` says what was read.
    """
    if not isinstance(frame, pd.DataFrame):
        raise bad("frame", frame, "give a DataFrame, as pandas.read_csv makes.")
    batch = read_comparisons(frame, options, Reading(columns or {}, rows=rows))
    comparisons = batch.comparisons
    # Threads, not processes: SciPy lets them run side by side, and a script needs no guard on its main block.
    with ThreadPoolExecutor(cores()) as pool:
        lots = pool.map(summarise, (comparisons[at : at + LOT] for at in range(0, len(comparisons), LOT)))
        results = pd.DataFrame([tuple(row.values()) for lot in lots for row in lot], columns=KEYS)
    own = frame.iloc[results.pop("line").to_numpy() - 1]
    if len(own) < len(frame):
        studies = {line: at for at, each in enumerate(comparisons) for line in each.lines}
        agree = frame.astype(str).groupby(pd.RangeIndex(1, len(frame) + 1).map(studies)).nunique().le(1).all()
        own = own.loc[:, agree.to_numpy()]
    own = own.loc[:, [name not in results or as_text(name) not in batch.used for name in own.columns]]
    kept = own.rename(columns={name: f"{name}_given" for name in results}).reset_index(drop=True)
    found = pd.concat([kept, results], axis=1).set_axis(own.index)
    found.attrs["source"] = batch.note
    return found
