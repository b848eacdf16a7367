"""How a setting is declared. Its option, key, batch column, input cell and JSON key all come from that one entry."""

from collections.abc import Callable
from dataclasses import field, fields
from typing import Any, NamedTuple

from fourslices.formula.inputs import Input
from fourslices.study.limits import Options, checked

COUNTS, NAMES, QUESTIONS, GRID, PRIORS = "Counts", "Names", "Questions", "Grid", "Priors"
AHEAD = "Looking back and ahead"


class Setting(NamedTuple):
    """How a setting is offered."""

    help: str = ""
    topic: str = ""
    """Its heading in a command's help. Without one it is no option, and only a study file or Python gives it."""
    form: str = ""
    """How its value is typed. A flag has none."""
    in_batch: bool = True
    """Whether a batch's column of this name sets the option."""


def setting(read: Input | Callable[[str, Any], Any], *about: Any, default: Any = None, **more: Any) -> Any:
    """Declare a field, with the arguments of its Setting.

    `read` is the input cell that holds it, which has its range and its default. A setting with no cell of its own has a
    function instead, which takes its name and a value or text, and gives the valid value.
    """
    return field(default=getattr(read, "default", default), metadata={"read": read, "setting": Setting(*about, **more)})


def changed(item: Any) -> Options:
    """The fields of a dataclass that differ from their defaults."""
    return {each.name: value for each in fields(item) if (value := getattr(item, each.name)) != each.default}


def read_fields(item: Any) -> None:
    """Give each declared field of a frozen dataclass its valid value."""
    values = vars(item)
    for each in fields(item):
        name, read = each.name, each.metadata.get("read")
        if read and values[name] is not each.default:
            values[name] = checked(read, values[name]) if isinstance(read, Input) else read(name, values[name])
