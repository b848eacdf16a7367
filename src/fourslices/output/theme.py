"""The look of every output, from one TOML file."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from fourslices.errors import InputError, bad, suggest
from fourslices.files.text import read_toml
from fourslices.files.writing import Where
from fourslices.study.spec import within, writable

_CHOICES = {"align": ("left", "center", "right"), "border": ("box", "top", "bottom", "none")}
_SWITCHES = ("bold", "italic", "wrap", "shrink", "top", "indent")


@dataclass(frozen=True)
class Theme:
    font: str
    size: float
    colours: dict[str, str]
    """Six hexadecimal digits, by role."""
    styles: dict[str, dict[str, Any]]

    def __hash__(self) -> int:
        return hash((self.font, self.size))


@cache
def default_theme() -> Theme:
    return Theme(**tomllib.loads(files("fourslices.templates").joinpath("theme.toml").read_text("utf-8")))


def load_theme(path: Where | None) -> Theme:
    """A theme file lists only what it changes."""
    default = default_theme()
    if path is None:
        return default
    given = _known("", read_toml(Path(path)), ("font", "size", "colours", "styles"))
    colours = dict(default.colours)
    for role, colour in _known("colours.", given.get("colours", {}), colours).items():
        if not isinstance(colour, str) or not re.fullmatch("#?[0-9A-Fa-f]{6}", colour):
            raise bad(f"the theme's colours.{role}", colour, 'give six hexadecimal digits, such as "1F4E79".')
        colours[role] = colour.removeprefix("#").upper()
    styles = dict(default.styles)
    for role, style in _known("styles.", given.get("styles", {}), styles).items():
        for key, value in _known(f"styles.{role}.", style, ("colour", "fill", "scale", *_CHOICES, *_SWITCHES)).items():
            name = f"the theme's styles.{role}.{key}"
            allowed = (True, False) if key in _SWITCHES else _CHOICES.get(key, tuple(colours))
            if key == "scale":
                within(name, value, 0.5, 3)
            elif value not in allowed:
                raise bad(name, value, f"use one of {', '.join(map(str, allowed)).lower()}.")
        styles[role] = styles[role] | style
    font = writable("the theme's font", given.get("font", default.font), 31)
    if not re.fullmatch(r"[\w .-]+", font):
        raise bad("the theme's font", font, 'give a font\'s name, such as "Arial".')
    return Theme(font, within("the theme's size", given.get("size", default.size), 8, 16), colours, styles)


def _known(prefix: str, table: object, keys: Any) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise bad(f"the theme's {prefix.rstrip('.')}", table, "give a table of settings.")
    for key in table:
        if key not in keys:
            raise InputError(f"the theme has an unknown key {prefix + key!r}: {suggest(key, keys)}")
    return table
