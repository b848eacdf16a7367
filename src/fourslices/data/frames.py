"""A DataFrame as a table, whose rows are numbered from 1."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from fourslices.data.cells import HEAD_ROWS, Body, Column, as_text
from fourslices.data.table import Table


class _Frame:
    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame
        first = [_column(cells) for _, cells in frame.head(HEAD_ROWS).items()]
        self.head = dict(enumerate(map(list, zip(*first, strict=True)), 1))

    def body(self, top: int, width: int, columns: Collection[int], ids: Collection[int]) -> Body:
        body = Body(np.arange(1, len(self._frame) + 1), {at: _column(self._frame.iloc[:, at]) for at in columns})
        for at in ids:
            cells = self._frame.iloc[:, at]
            if pd.api.types.is_numeric_dtype(cells):
                body.keys[at] = pd.factorize(cells)[0] + 1
        return body


def _column(cells: "pd.Series[object]") -> Column:  # type: ignore[type-var]
    try:
        codes, values = pd.factorize(cells)
    except TypeError:  # Lists and the like have no hash.
        codes, values = pd.factorize(cells.astype(str))
    texts = list(map(as_text, values.tolist()))
    if (codes < 0).any():
        codes[codes < 0] = len(texts)
        texts.append("")
    return Column(texts, codes).merged(str)


def from_frame(frame: pd.DataFrame) -> Table:
    if any(frame.index.names) or (len(frame) and isinstance(frame.index[0], str)):
        frame = frame.reset_index(allow_duplicates=True)
    return Table("the DataFrame", _Frame(frame), [as_text(name) for name in frame.columns], 0)
