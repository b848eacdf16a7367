"""The look of every output, from one TOML file."""

import re
import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from fourslices.errors import about_file, bad, listed
from fourslices.files.text import read_toml, template
from fourslices.files.writing import Where
from fourslices.study.limits import Options, keyed, within

_CHOICES = {"align": ("left", "center", "right"), "border": ("box", "top", "bottom", "none")}
_SWITCHES = ("bold", "italic", "wrap", "shrink", "top", "indent")


@dataclass(frozen=True)
class Theme:
    font: str
    size: float
    colours: dict[str, str]
    """Six hexadecimal digits, by role."""
    styles: dict[str, Options]
    paper: str = "a4"
    """The size of a page. It is an option, and no part of a theme file."""

    def __hash__(self) -> int:
        return hash((self.font, self.size))


@cache
def default_theme() -> Theme:
    return Theme(**tomllib.loads(template("theme.toml")))


def load_theme(path: Where | None, paper: str | None = None) -> Theme:
    """The default theme, with whatever a theme file changes, on this paper."""
    theme = replace(default_theme(), paper=(paper or "a4").lower())
    if theme.paper not in ("a4", "letter"):
        raise bad("paper", paper, "use a4 or letter.")
    if path is None:
        return theme
    document = read_toml(Path(path))
    with about_file(path):
        return _changed(theme, keyed("", document, Theme.__match_args__[:-1]))


def _changed(theme: Theme, given: Options) -> Theme:
    colours, styles = dict(theme.colours), dict(theme.styles)
    for role, colour in keyed("colours", given.get("colours", {}), colours).items():
        if not isinstance(colour, str) or not re.fullmatch("#?[0-9A-Fa-f]{6}", colour):
            raise bad(f"colours.{role}", colour, 'give six hexadecimal digits, such as "1F4E79".')
        colours[role] = colour[-6:].upper()
    choices = _CHOICES | dict.fromkeys(_SWITCHES, (True, False)) | dict.fromkeys(("colour", "fill"), tuple(colours))
    for role, table in keyed("styles", given.get("styles", {}), styles).items():
        style = keyed(f"styles.{role}", table, ("scale", *choices))
        for key, value in style.items():
            if key == "scale":
                style[key] = within(f"styles.{role}.scale", value, 0.5, 3)
            elif value not in choices[key]:
                raise bad(f"styles.{role}.{key}", value, f"use one of {listed(choices[key], 30).lower()}.")
        styles[role] = styles[role] | style
    font = given.get("font", theme.font)
    if not isinstance(font, str) or not re.fullmatch(r"[\w .-]{1,31}", font):
        raise bad("font", font, 'give a font\'s name, such as "Arial".')
    return Theme(font, within("size", given.get("size", theme.size), 8, 16), colours, styles, theme.paper)
