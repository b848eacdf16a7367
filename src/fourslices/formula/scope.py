"""Named blocks, registered in the order of working. A scope prefixes names, so one function can serve twice."""

from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fourslices.formula.expression import Block, Expr, Shape, Term, term
from fourslices.formula.functions import IF, join, smallest
from fourslices.formula.inputs import Input


@dataclass(eq=False)
class Section:
    """Blocks that belong together, and a sentence that says what they are for."""

    title: str
    note: str
    blocks: list[Block] = field(default_factory=list)


class Stage(IntEnum):
    """The order of the checks. After one fails the later stages wait, so that only the cause is named."""

    INPUTS = 0
    SETTINGS = 1
    GRID = 2
    RANGE = 3
    PRODUCTS = 4
    SUMS = 5


class Check(NamedTuple):
    """A test that the workbook makes of itself, and what it says if that fails."""

    key: str
    label: str
    holds: Expr
    message: Term
    stage: Stage


@dataclass(eq=False)
class Register:
    """All that the scopes of one model have added, in the order of working."""

    blocks: dict[str, Block] = field(default_factory=dict)
    sections: list[Section] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Scope:
    """Where a block is added: the register, the prefix of its name, and its section of the workings."""

    register: Register = field(default_factory=Register)
    prefix: str = ""
    current: Section = field(default_factory=lambda: Section("", ""))

    def key(self, *names: str) -> str:
        return "_".join(filter(None, (self.prefix, *names)))

    def phrase(self, words: str) -> str:
        """The words, with the prefix in place of any {}: "The {} counts" may be "The control counts"."""
        return " ".join(words.format(self.prefix.replace("_", " ")).split())

    def within(self, *names: str) -> "Scope":
        """A scope whose blocks' names have these added to their prefix."""
        return replace(self, prefix=self.key(*names))

    def section(self, title: str, note: str) -> "Scope":
        """A scope whose blocks stand together in the workings, unless a sheet of results shows them."""
        return replace(self, current=Section(title, note))

    def subsection(self, name: str, title: str, note: str) -> "Scope":
        """A section whose blocks' names have this added to their prefix."""
        return self.within(name).section(title, note)

    def add(self, name: str, label: str, formula: Term, kind: str = "number", *, named: bool = False) -> Block:
        """Add a formula as a block. `kind` decides its format, and formulas refer to a `named` one by its name."""
        source = term(formula)
        return self._register(Block(self.key(name), label, kind, source.shape, source=source, named=named))

    def flag(self, name: str, label: str, test: Expr, *, named: bool = False) -> Block:
        """Add a block that is 1 where a test holds, and otherwise 0."""
        return self.add(name, f"{label} (1 = yes)", IF(test, 1, 0), named=named)

    def text(self, name: str, label: str, *parts: Term) -> Block:
        """Add a block of text, from one formula or from several parts joined."""
        return self.add(name, label, join(*parts) if parts[1:] else parts[0], "text")

    def input(self, declared: Input, shape: Shape = (1, 1)) -> Block:
        """Add an input's cells."""
        declared = replace(declared, subject=self.phrase(declared.subject))
        key = self.key(declared.name)
        return self._register(Block(key, declared.label, declared.kind, shape, declared=declared, named=True))

    def constant(self, name: str, label: str, numbers: ArrayLike, kind: str = "number") -> Block:
        """Add fixed numbers. A flat list is a row."""
        table = np.atleast_2d(np.asarray(numbers, float))
        return self._register(Block(self.key(name), label, kind, (table.shape[0], table.shape[1]), constant=table))

    def counter(self, name: str, label: str, first: int, length: int) -> Block:
        """A column that counts up from `first`."""
        return self.constant(name, label, np.arange(first, first + length)[:, None])

    def first(self, name: str, label: str, number: Block, holds: Expr) -> Block:
        """Add the first `number` at which a test holds. They count from 1, so if none does, it is past the last."""
        candidates = self.add(f"{name}_if", "Its number, if so", IF(holds, number, max(number.shape) + 1))
        return self.add(name, label, smallest(candidates), "count")

    def check(self, name: str, label: str, holds: Expr, message: Term, stage: Stage = Stage.SETTINGS) -> None:
        """Add a check. Unless it holds, the message replaces the answer."""
        self.register.checks.append(Check(self.key(name), label, holds, message, stage))

    def _register(self, block: Block) -> Block:
        if block.key in self.register.blocks:
            raise ValueError(f"two blocks are named {block.key}")
        self.register.blocks[block.key] = block
        if not self.current.blocks:
            self.register.sections.append(self.current)
        self.current.blocks.append(block)
        return block
