"""Numbers, counts and lists as people type them."""

import re
from collections.abc import Iterable

from fourslices.errors import bad

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{separator}\d{{2}})*(\{separator}\d{{3}})+(\{mark}\d*)?", re.ASCII)
    for mark, separator in ((".", ","), (",", "."))
}
_YES = {"1", "true", "yes", "y", "success", "successes", "wahr", "vrai", "ja", "oui"}
_NO = {"0", "false", "no", "n", "failure", "failures", "falsch", "faux", "nein", "non"}
_LOOKALIKES = {0xFF10 + digit: str(digit) for digit in range(10)} | {ord("−"): "-", 0xFF0E: "."}
_SPACED = re.compile(r"[+-]?\d{1,3}([\s'’]\d{3})+([.,]\d*)?")


def readings(text: str) -> dict[str, float]:
    """What the text means under each decimal mark that it fits: '1,234' fits both, '0,5' only the comma."""
    if text.isascii() and text.isdigit():
        return dict.fromkeys(".,", float(text))
    text = text.strip().translate(_LOOKALIKES)
    scale = 100 if text.endswith("%") else 1
    text = text.removesuffix("%").strip()
    if _SPACED.fullmatch(text):
        text = re.sub(r"[\s'’]", "", text)
    found = {}
    for mark, separator in ((".", ","), (",", ".")):
        bare = text.replace(separator, "") if _GROUPED[mark].fullmatch(text) else text
        if separator not in bare and _PLAIN.fullmatch(bare := bare.replace(mark, ".")):
            found[mark] = float(bare) if scale == 1 else float(f"{float(bare) / scale:.15g}")
    return found


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark that these numbers show between them, if they show just one."""
    marks = {next(iter(found)) for text in texts if len(found := readings(text)) == 1}
    return marks.pop() if len(marks) == 1 else None


def number(name: str, text: str, mark: str | None = ".") -> float:
    """Read a number. `mark` settles a spelling that fits both decimal marks; with None, that is refused."""
    found = readings(text)
    if not found:
        raise bad(name, text, "give a number, such as 0.25." if text.strip() else "it cannot be empty. Fill it in.")
    if len(set(found.values())) == 1:
        return next(iter(found.values()))
    if mark is None:
        low, high = sorted(found.values())
        raise bad(name, text, f"that could mean {low:g} or {high:.0f}. Write it without a thousands separator.")
    return found[mark]


def count(name: str, text: str, mark: str | None = None) -> int:
    """Read a whole number, 0 or more."""
    if not text.strip():
        raise bad(name, text, "a count cannot be empty. Fill it in, with 0 if there were none.")
    # Nobody writes a count with three decimals after a comma.
    value = number(name, text, mark or ("." if "," in text else None)) if readings(text) and "%" not in text else -1.0
    if value < 0 or not value.is_integer():
        raise bad(name, text, "give a whole number, 0 or more.")
    return int(value)


def truth(text: str) -> bool | None:
    """What a word such as TRUE, no, 1.0 or 1_yes says, if it is such a word."""
    word = re.sub(r"^[01][_ :=-]+(?=[a-z])|(?<=^[01])[.,]0+$", "", text.strip().casefold())
    return True if word in _YES else False if word in _NO else None


def counts(name: str, text: str) -> tuple[int, int]:
    """Read "14/15" or "14 of 15"."""
    halves = re.split(r"/|of", text)
    if len(halves) != 2:
        raise bad(name, text, "give successes/trials, such as 14/15.")
    return count(f"{name} successes", halves[0]), count(f"{name} trials", halves[1])


def parts(text: str) -> list[str]:
    """The items of a typed list. With decimal commas, it has semicolons."""
    return text.split(";" if ";" in text else ",")
