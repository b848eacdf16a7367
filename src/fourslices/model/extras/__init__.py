"""The extras: results that a study may ask for. One that is not asked for adds no cell and no sheet."""

from collections.abc import Callable
from typing import Any, NamedTuple

from fourslices.formula.expression import Block
from fourslices.model.results.exhibit import Exhibit


class Addition(NamedTuple):
    """What an extra adds to the outputs."""

    exhibits: tuple[Exhibit, ...]
    sentence: Block | None = None
    """It joins the answer."""
    leads: bool = False
    """Its sentence and its sheets come before all others."""


class Extra(NamedTuple):
    """A module whose `add` works out more results. Any inputs of its own are declared in inputs.py."""

    module: str
    field: str
    """The field of a Study that asks for it."""
    size_of: Callable[[Any], Any]
    """From that field, all that decides which cells the extra has."""


EXTRAS = (
    Extra("groups", "group", len),
    Extra("compared", "compare", lambda priors: tuple(each.prior.kind for each in priors)),
    Extra("planning", "planned", bool),
    Extra("looks", "look", len),
    Extra("prediction", "next", int),
    Extra("simulation", "draws", int),
)
