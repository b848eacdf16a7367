"""Named blocks, registered in the order of working. A scope prefixes names, so one function can serve twice."""

from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from fourslices.formula.expression import Block, Expr, Shape, Term, term
from fourslices.formula.inputs import Input


@dataclass(eq=False)
class Section:
    """Blocks that belong together, and a sentence that says what they are for."""

    title: str
    note: str
    blocks: list[Block] = field(default_factory=list)


class Stage(IntEnum):
    """After a failed check the later stages wait, so that only the cause is named."""

    INPUTS = 0
    SETTINGS = 1
    GRID = 2
    RANGE = 3
    PRODUCTS = 4
    SUMS = 5


@dataclass(frozen=True, eq=False)
class Check:
    """`holds` is tried only once `readable` is true, which keeps text and errors away from it."""

    key: str
    label: str
    holds: Expr
    message: Term
    readable: Expr | None
    stage: Stage


@dataclass(eq=False)
class Register:
    blocks: dict[str, Block] = field(default_factory=dict)
    sections: list[Section] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Scope:
    register: Register = field(default_factory=Register)
    prefix: str = ""
    current: Section = field(default_factory=lambda: Section("", ""))

    def key(self, *names: str) -> str:
        return "_".join(filter(None, (self.prefix, *names)))

    def within(self, *names: str) -> "Scope":
        return replace(self, prefix=self.key(*names))

    def section(self, title: str, note: str) -> "Scope":
        """A scope whose blocks stand together in the workings, unless a sheet of results shows them."""
        return replace(self, current=Section(title, note))

    def add(self, name: str, label: str, formula: Term, kind: str = "number", *, named: bool = False) -> Block:
        """`kind` decides the number format. Formulas refer to a `named` block by its name, not its address."""
        source = term(formula)
        return self._register(Block(self.key(name), label, kind, source.shape, source=source, named=named))

    def text(self, name: str, label: str, formula: Term) -> Block:
        return self.add(name, label, formula, "text")

    def input(self, declared: Input, shape: Shape = (1, 1)) -> Block:
        if "{}" in declared.subject:
            declared = replace(
                declared, subject=" ".join(declared.subject.format(self.prefix.replace("_", " ")).split())
            )
        key = self.key(declared.name)
        return self._register(Block(key, declared.label, declared.kind, shape, declared=declared, named=True))

    def constant(self, name: str, label: str, numbers: ArrayLike, kind: str = "number") -> Block:
        table = np.atleast_2d(np.asarray(numbers, float))
        return self._register(Block(self.key(name), label, kind, (table.shape[0], table.shape[1]), constant=table))

    def counter(self, name: str, label: str, first: int, length: int) -> Block:
        """A column that counts up from `first`."""
        return self.constant(name, label, np.arange(first, first + length)[:, None])

    def check(
        self, name: str, label: str, holds: Expr, message: Term, stage: Stage, readable: Expr | None = None
    ) -> None:
        """Unless it holds, the message replaces the answer."""
        self.register.checks.append(Check(self.key(name), label, holds, message, readable, stage))

    def _register(self, block: Block) -> Block:
        if block.key in self.register.blocks:
            raise ValueError(f"two blocks are named {block.key}")
        self.register.blocks[block.key] = block
        if not self.current.blocks:
            self.register.sections.append(self.current)
        self.current.blocks.append(block)
        return block
