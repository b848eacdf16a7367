"""Checks on single values, whose errors name the field, the value and the fix."""

import re
from typing import Any

from fourslices.errors import bad
from fourslices.formula.inputs import Input

# XML cannot hold these, and Excel reads _x0041_ as an escaped letter.
_UNWRITABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]|_x[0-9A-Fa-f]{4}_")


def checked(declared: Input, value: Any, name: str = "") -> Any:
    """The value, as an int if it must be whole."""
    if fix := declared.fault(value):
        raise bad(name or declared.name, value, fix)
    if value is None:
        return None
    return int(value) if declared.whole else float(value)


def within(name: str, value: object, low: float, high: float) -> float:
    return float(checked(Input(name, "", "", low=low, high=high), value))


def whole(name: str, value: object, low: int, high: int) -> int:
    return int(checked(Input(name, "", "", low=low, high=high, whole=True), value))


def sequence(name: str, value: Any, fix: str, length: int | None = None) -> tuple[Any, ...]:
    if isinstance(value, str | dict) or not hasattr(value, "__len__") or length not in (None, len(value)):
        raise bad(name, value, fix)
    return tuple(value)


def writable(name: str, value: object, longest: int, *, lines: bool = False) -> str:
    """With `lines`, the text may hold line breaks."""
    if not isinstance(value, str):
        raise bad(name, value, "give text, in quotes.")
    if found := _UNWRITABLE.search(value.replace("\n", " ") if lines else value):
        raise bad(name, value, f"a workbook cannot hold {found.group()!r} here. Remove it.")
    if len(value) > longest:
        raise bad(name, value, f"shorten it from {len(value):,} to at most {longest} characters.")
    return value


def printable(text: str) -> str:
    """Text from a user's file, made fit to quote in a cell."""
    return _UNWRITABLE.sub(" ", text)[:2000]
