"""Text files, as any editor saves them."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any

from fourslices.errors import InputError
from fourslices.files.sizes import file_size

MAX_TOML_BYTES = 20_000_000
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030"),
    *(f"cp{page}" for page in (874, 932, 949, 950, *range(1250, 1259))),
)
"""Unicode, and the code pages that Windows saves in."""


def encoding_of(data: bytes, name: object) -> str:
    """Detect a table's encoding from its first bytes. What starts as ASCII is read as UTF-8."""
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False)
    if not found["encoding"]:
        raise InputError(f"{name} is not text, or holds control characters. Export it as CSV, in UTF-8.")
    return "utf-8" if found["encoding"] == "ascii" else found["encoding"]


def decoded(data: bytes, encoding: str, name: object) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(f"{name} is not text in the encoding {encoding}. Save it again as UTF-8 text.") from None


def template(name: str) -> str:
    """The text of a file that ships in templates/."""
    return files("fourslices.templates").joinpath(name).read_text("utf-8")


def read_toml(path: Path) -> dict[str, Any]:
    """Read a study or a theme, which is in UTF-8 as all TOML is."""
    file_size(path, MAX_TOML_BYTES)
    text = decoded(path.read_bytes(), "UTF-8", path)
    try:
        return tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Put text in straight quotes, as in title = "A trial", '
            "and write numbers with a point and no separators."
        ) from None
