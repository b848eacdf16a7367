"""The model as a register of named blocks, grouped by topic in the order that they are worked out."""

from dataclasses import dataclass
from typing import Literal

from fourslices.formula.expression import Block, Term
from fourslices.formula.scope import Scope


@dataclass(frozen=True)
class Design:
    """All that decides which cells and formulas there are. Everything else about a study is an input."""

    rows: int
    columns: int
    prior: Literal["beta", "testing", "table"] = "beta"
    draws: int = 0


class Model:
    """A block's key is its defined name in the workbook."""

    def __init__(self, design: Design) -> None:
        self.design, self.scope = design, Scope()
        self.blocks, self.sections = self.scope.register.blocks, self.scope.register.sections

    def __getitem__(self, key: str) -> Block:
        return self.blocks[key]

    def __contains__(self, key: object) -> bool:
        return key in self.blocks

    def pair(self, key: str) -> tuple[Block, Block]:
        return self[f"treatment_{key}"], self[f"control_{key}"]

    def section(self, title: str, note: str = "") -> None:
        self.scope = self.scope.section(title, note)

    def add(self, key: str, label: str, formula: Term, kind: str = "number") -> Block:
        return self.scope.add(key, label, formula, kind)
