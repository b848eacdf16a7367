"""The one error that users are meant to see, and the words for its messages."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

ON_COMMAND_LINE = ContextVar("on_command_line", default=False)


class InputError(ValueError):
    """Bad input. The message names the field, the value received and the fix."""


def option(name: str, value: str | float | Mapping[str, str] | None = None) -> str:
    """Spell an option for the caller to copy: `--count-column "Count of ID"`, or in Python `count_column='...'`.

    With no value it is the name alone, and with True it is a flag.
    """
    if not ON_COMMAND_LINE.get():
        return name if value is None else f"{name}={value!r}"
    spelled = f"--{name.replace('_', '-')}"
    if value is None or value is True:
        return spelled
    text = ",".join(f"{key}={each}" for key, each in value.items()) if isinstance(value, Mapping) else str(value)
    if not re.fullmatch(r"[\w.,=/:+-]+", text):
        # Double quotes suit every shell, but a Unix shell expands $ and ` inside them.
        text = f"'{text}'" if re.search('["$`]', text) else f'"{text}"'
    return f"{spelled} {text}"


def data_reader(path: object) -> str:
    """Spell the way to take counts from a file."""
    return option("data", str(path)) if ON_COMMAND_LINE.get() else f"read_data({str(path)!r})"


@contextmanager
def about_file(path: object) -> Iterator[None]:
    """Errors inside begin with the file's name, and spell options as its keys."""
    token = ON_COMMAND_LINE.set(False)
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    finally:
        ON_COMMAND_LINE.reset(token)


@contextmanager
def refusing_damage(what: str, advice: str) -> Iterator[None]:
    """Turn whatever reading a file raises into a refusal. Damage shows as nearly any error of a library or a lookup."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{what} ({error}). {advice}") from None


def bad(field: str, value: object, fix: str) -> InputError:
    shown = repr(value) if isinstance(value, str) else str(value)
    if len(shown) > 60:
        shown = shown[:57] + "..."
    return InputError(f"{field} is {shown}: {fix}")


def suggest(word: str, known: Iterable[str]) -> str:
    """Offer the nearest known word, or else list them."""
    choices = list(known)
    if nearest := difflib.get_close_matches(word.lower(), choices, n=1):
        return f"did you mean {nearest[0]!r}?"
    return f"use one of {listed(choices, most=30)}."


def listed(items: Iterable[object], most: int = 12) -> str:
    shown = [repr(item) for item in items]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
