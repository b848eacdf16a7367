"""The model as a register of named blocks, grouped by topic in the order that they are worked out."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from fourslices.formula.expression import Block, Shape, Term, term


@dataclass(frozen=True)
class Design:
    """All that decides which cells and formulas there are. Everything else about a study is an input."""

    rows: int
    columns: int
    prior: Literal["beta", "testing", "table"] = "beta"
    draws: int = 0


@dataclass
class Section:
    topic: str
    title: str
    note: str
    blocks: list[Block] = field(default_factory=list)


class Model:
    """A block's key is its defined name in the workbook, and its kind decides its number format."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.blocks: dict[str, Block] = {}
        self.sections: list[Section] = []

    def __getitem__(self, key: str) -> Block:
        return self.blocks[key]

    def __contains__(self, key: object) -> bool:
        return key in self.blocks

    def pair(self, key: str) -> tuple[Block, Block]:
        return self[f"treatment_{key}"], self[f"control_{key}"]

    def section(self, topic: str, title: str, note: str = "") -> None:
        self.sections.append(Section(topic, title, note))

    def add(self, key: str, label: str, formula: Term, kind: str = "number") -> Block:
        source = term(formula)
        return self._register(Block(key, label, kind, source.shape, source=source))

    def input(self, key: str, label: str, kind: str = "number", shape: Shape = (1, 1)) -> Block:
        return self._register(Block(key, label, kind, shape))

    def constant(self, key: str, label: str, numbers: ArrayLike, kind: str = "number") -> Block:
        table = np.atleast_2d(np.asarray(numbers, float))
        return self._register(Block(key, label, kind, (table.shape[0], table.shape[1]), constant=table))

    def counter(self, key: str, label: str, first: int, length: int) -> Block:
        """A column that counts up from `first`."""
        return self.constant(key, label, np.arange(first, first + length)[:, None])

    def _register(self, block: Block) -> Block:
        if block.key in self.blocks:
            raise ValueError(f"two blocks are named {block.key}")
        self.blocks[block.key] = block
        self.sections[-1].blocks.append(block)
        return block
