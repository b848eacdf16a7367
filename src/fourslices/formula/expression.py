"""Expressions that compute with numpy and print as spreadsheet formulas.

A named expression is a block of cells with one formula pattern. Values have the shape (..., rows, columns);
a leading axis holds many studies at once. A test computes as booleans, which count as 1 and 0.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from itertools import starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fourslices.formula.inputs import Input

Array = NDArray[Any]
BlockValues = dict[str, Array]
"""The values of some blocks, by name."""
Shape = tuple[int, int]
Span = tuple[bool, bool]
"""Whether a reference covers all the rows, and all the columns, of its block."""
Operator = Callable[["Term", "Term"], "Expr"]
References = list[tuple["Block", Span]]

CELL = (False, False)
WHOLE = (True, True)
COMPARE, JOIN, ADD, MULTIPLY, POWER, ATOM = range(6)
SMALLEST = 2.3e-308
"""Excel holds nothing nearer to zero."""
_broadcast = cache(np.broadcast_shapes)


def _operator(sign: str, meaning: Callable[..., Any], rank: int) -> Operator:
    """Make an operator, which puts a sign between two terms.

    Brackets keep the order of evaluation, not only the algebra. Programs disagree on a^b^c, so it is bracketed.
    """

    def apply(left: Term, right: Term) -> Expr:
        left, right = term(left), term(right)
        first = "({})" if left.rank < rank or left.rank == rank == POWER else "{}"
        second = "({})" if right.rank <= rank else "{}"
        return Expr(first + sign + second, meaning, left, right, rank=rank)

    return apply


def _reflected(apply: Operator) -> Operator:
    return lambda right, left: apply(left, right)


class Expr:
    """A formula. `form` is its text with a {} for each argument, and `meaning` computes it from their values."""

    may_be_blank = False
    """It may give "" in place of a number, which computes as NaN."""
    bare: Array | None = None
    """For an IF whose test reads only fixed numbers: where that holds. Those cells hold just its first branch."""

    def __init__(
        self,
        form: str,
        meaning: Callable[..., Any],
        *arguments: Term,
        rank: int = ATOM,
        shape: Shape | None = None,
        spans: tuple[Span, ...] | None = None,
    ) -> None:
        self.form, self.meaning, self.rank, self.spans = form, meaning, rank, spans
        self.arguments = list(map(term, arguments))
        self.shape: Shape = shape or _broadcast((1, 1), *[argument.shape for argument in self.arguments])

    def formula(self, refer: Callable[[Block, Span], str]) -> str:
        """The text, with each reference as `refer` spells it."""
        text, references = self._printed
        return text.format(*starmap(refer, references))

    @cached_property
    def _printed(self) -> tuple[str, References]:
        references: References = []
        return self._print(references, CELL), references

    def _print(self, references: References, span: Span) -> str:
        """The text with a numbered gap for each reference, which is added to the list."""
        texts = []
        for at, argument in enumerate(self.arguments):
            texts.append(argument._print(references, self.spans[at] if self.spans else span))
        return self.form.format(*texts)

    def at(self, row: int, column: int) -> Expr:
        """What one cell of a block with this formula holds, counted from 0."""
        return self.arguments[1] if self.bare is not None and self.bare[row, column] else self

    def compute(self, values: Values) -> Any:
        # This is the innermost loop of every command, and a comprehension is slower.
        computed = []
        for argument in self.arguments:
            computed.append(argument.compute(values))
        return self.meaning(*computed)

    def blocks(self) -> list[Block]:
        """The blocks that this reads directly."""
        return [block for block, _ in self._printed[1]]

    def filling(self, shape: Shape) -> Expr:
        """The same formula in every cell of this shape."""
        return self if self.shape == shape else Expr("{}", np.asarray, self, rank=self.rank, shape=shape)

    def __bool__(self) -> bool:
        raise TypeError("an expression has no truth value: use IF")

    def __neg__(self) -> Expr:
        return Expr("-{}" if self.rank == ATOM else "-({})", partial(np.negative, dtype=float), self, rank=ADD)

    __add__ = _operator("+", partial(np.add, dtype=float), ADD)
    __sub__ = _operator("-", partial(np.subtract, dtype=float), ADD)
    __mul__ = _operator("*", np.multiply, MULTIPLY)
    __truediv__ = _operator("/", lambda x, y: x / np.where(y == 0, np.nan, y), MULTIPLY)
    __pow__ = _operator("^", lambda x, y: np.where((x == 0) & (y <= 0), np.nan, np.power(x, y)), POWER)
    __radd__ = _reflected(__add__)
    __rsub__ = _reflected(__sub__)
    __rmul__ = _reflected(__mul__)
    __rtruediv__ = _reflected(__truediv__)
    __lt__ = _operator("<", np.less, COMPARE)
    __le__ = _operator("<=", np.less_equal, COMPARE)
    __gt__ = _operator(">", np.greater, COMPARE)
    __ge__ = _operator(">=", np.greater_equal, COMPARE)
    equals = _operator("=", np.equal, COMPARE)
    differs = _operator("<>", np.not_equal, COMPARE)


Term = Expr | float | str


@dataclass(eq=False, repr=False)
class Block(Expr):
    """A labelled rectangle of cells: a formula (`source`), fixed numbers (`constant`), or an input (`declared`)."""

    key: str
    label: str
    kind: str
    shape: Shape
    source: Expr | None = None
    constant: Array | None = None
    declared: Input | None = None
    named: bool = False

    def __post_init__(self) -> None:
        super().__init__("", np.asarray, shape=self.shape)
        self.is_input = self.source is None and self.constant is None
        self.may_be_blank = self.source is not None and self.source.may_be_blank

    def _print(self, references: References, span: Span) -> str:
        references.append((self, span))
        return f"{{{len(references) - 1}}}"

    def __bool__(self) -> bool:
        """So that `if block` can ask whether a study has it."""
        return True

    def compute(self, values: Values) -> Any:
        return values.of(self)


Blocks = tuple[Block, ...]


class Values:
    """The value of each block, computed when first asked for. Where Excel gives an error, this gives NaN.

    `given` holds the inputs, and may overrule any other block.
    """

    def __init__(self, blocks: Mapping[str, Block], given: Mapping[str, Any]) -> None:
        self.blocks, self.given = blocks, given
        self._known: BlockValues = {}

    @np.errstate(all="ignore")
    def __getitem__(self, wanted: Expr | str) -> Array:
        """The value of a block or any expression. A public result may also be asked for by its name."""
        return np.asarray((self.blocks[wanted] if isinstance(wanted, str) else wanted).compute(self))

    def __contains__(self, key: object) -> bool:
        return key in self.blocks

    def item(self, wanted: Expr | str) -> Any:
        return self[wanted].item()

    def has(self, key: str) -> bool:
        """Whether this block was given, or has been computed."""
        return key in self._known or key in self.given

    def of(self, block: Block) -> Array:
        value = self._known.get(block.key)
        if value is None:
            if block.key in self.given or block.is_input:
                raw = self.given[block.key]
            else:
                raw = block.constant if block.source is None else block.source.compute(self)
            if block.kind == "text":
                value = np.asarray(raw, object)
            else:
                value = np.asarray(raw, float)
                if not value.min() > SMALLEST:
                    value = np.where(abs(value) < SMALLEST, 0.0, value)
            if value.shape[-2:] != block.shape:
                value = np.broadcast_to(value, value.shape[:-2] + block.shape)
            self._known[block.key] = value
        return value


class SomeStudies(Values):
    """The values of some of the studies along a leading axis. What is not yet known is computed for just these."""

    def __init__(self, studies: Values, which: Array) -> None:
        super().__init__(studies.blocks, studies.given)
        self._studies, self._which = studies, which

    def has(self, key: str) -> bool:
        return key in self._known or self._studies.has(key)

    def of(self, block: Block) -> Array:
        if block.key not in self._known and self._studies.has(block.key):
            value = self._studies.of(block)
            self._known[block.key] = value[self._which] if value.ndim > 2 else value
        return super().of(block)


class OneStudy(Values):
    """The values of one of the studies along a leading axis. A block is still computed once, for them all."""

    def __init__(self, studies: Values, at: int) -> None:
        self.blocks, self._studies, self._at = studies.blocks, studies, at

    def of(self, block: Block) -> Array:
        value = self._studies.of(block)
        return value[self._at] if value.ndim > 2 else value


def read_by(wanted: Iterable[Block]) -> set[str]:
    """The keys of these blocks, and of all that they read, however indirectly."""
    waiting, found = list(wanted), set()
    while waiting:
        if (block := waiting.pop()).key not in found:
            found.add(block.key)
            waiting += block.source.blocks() if block.source is not None else ()
    return found


def term(value: Term) -> Expr:
    """An expression, from a number, text or an expression."""
    return value if isinstance(value, Expr) else _literal(value)


@lru_cache(maxsize=4096)
def _literal(value: float | str) -> Expr:
    if isinstance(value, str):
        # A form is filled in twice, with its arguments and then with its references, and each halves the braces.
        quoted = value.replace('"', '""').replace("{", "{" * 4).replace("}", "}" * 4)
        text = np.asarray(value, object)
        return Expr(f'"{quoted}"', lambda: text)
    number = np.float64(value)
    return Expr(f"{value:.15G}", lambda: number, rank=ATOM if value >= 0 else ADD)


def evaluate(expression: Expr) -> Array:
    """The value of an expression that reads no input."""
    return Values({}, {})[expression]
