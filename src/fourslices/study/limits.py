"""Checks on single values, each given as itself or as typed. Their errors name the field, the value and the fix."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from fourslices.errors import InputError, bad, suggest
from fourslices.formula.inputs import Input
from fourslices.study import spelling

Options = dict[str, Any]
"""Values, or texts as they were typed, by the names of options."""
Results = dict[str, Any]
"""What is given back for them, by its public names, as JSON holds it."""
# XML cannot hold these, and Excel reads _x0041_ as an escaped letter.
_UNWRITABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]|_x[0-9A-Fa-f]{4}_")


def checked(declared: Input, value: Any, name: str = "") -> Any:
    """The value for an input: a float, an int if it must be whole, a bool for yes or no, or else text."""
    name = name or declared.name
    if declared.choices:
        if (answer := spelling.truth(str(value))) is None:
            raise bad(name, str(value), "give yes or no.")
        return answer
    if declared.kind == "text":
        return writable(name, value, declared.high)
    if isinstance(value, str):
        value = (spelling.count if declared.whole else spelling.number)(name, value)
    if fix := declared.fault(value):
        raise bad(name, value, fix)
    if value is None:
        return None
    return int(value) if declared.whole else float(value)


def within(name: str, value: object, low: float, high: float, *, whole: bool = False) -> Any:
    """A number in a range, for a setting that has no input cell."""
    return checked(Input(name, "", "", low=low, high=high, whole=whole), value)


whole: Callable[..., int] = partial(within, whole=True)


def sequence(name: str, value: Any, fix: str = "give a list.", length: int | None = None) -> tuple[Any, ...]:
    """The items of a list, or of text that lists them."""
    items = spelling.parts(value) if isinstance(value, str) else value
    if isinstance(items, dict) or not hasattr(items, "__len__") or length not in (None, len(items)):
        raise bad(name, value, fix)
    return tuple(items)


def several(name: str, value: Any, fix: str, declared: Sequence[Input]) -> Any:
    """A number for each of these inputs."""
    items = sequence(name, value, fix, len(declared))
    return tuple(
        checked(each, item, f"{name} {each.name.split('_')[-1]}") for each, item in zip(declared, items, strict=True)
    )


def writable(name: str, value: object, longest: float, *, lines: bool = False) -> str:
    """Text that a workbook can hold. With `lines`, it may have line breaks."""
    if not isinstance(value, str):
        raise bad(name, value, "give text, in quotes.")
    if found := _UNWRITABLE.search(value.replace("\n", " ") if lines else value):
        raise bad(name, value, f"a workbook cannot hold {found[0]!r} here. Remove it.")
    if len(value) > longest:
        raise bad(name, value, f"shorten it to at most {longest} characters.")
    return value


def printable(text: str) -> str:
    """Text from a user's file, made fit to quote in a cell."""
    return _UNWRITABLE.sub(" ", text)[:2000]


def keyed(section: str, table: object, keys: Collection[str]) -> Options:
    """A section of a TOML file, or its top if `section` is empty. It may have only these keys, in any case."""
    if not isinstance(table, dict):
        raise bad(section, table, "give a table of settings.")
    found = {}
    for typed, value in table.items():
        key = typed.lower().replace("-", "_")
        if key not in keys:
            place = section and f" It is under [{section}]; a key of the whole file goes above the first [section]."
            raise InputError(f"unknown key {typed!r}: {suggest(key, keys)}{place}")
        if key in found:
            raise InputError(f"the key {key!r} is given twice: remove one.")
        found[key] = value
    return found
