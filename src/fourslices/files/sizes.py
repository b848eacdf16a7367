"""Refuse a file that is too large before it costs time or memory."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fourslices.errors import InputError, refusing_damage
from fourslices.files.writing import protect

MAX_SPREADSHEET_BYTES = 400_000_000
MAX_CELLS = 2_000_000


def file_size(path: Path, limit: int) -> int:
    """The size of a file that can be read, and is within the limit. Every reader starts here, so this protects it."""
    protect(path)
    try:
        if not path.is_file():
            raise InputError(f"{path} is {'not a file' if path.exists() else 'not found'}: check its name and folder.")
        with path.open("rb"):
            size = path.stat().st_size
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. If it is open in Excel, close it.") from None
    if size > limit:
        raise InputError(f"{path} is {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB. Use a smaller file.")
    return size


def check_unpacked(path: Path, limit: int) -> None:
    """Refuse a zip, as an xlsx or ods file is, that would unpack to fill the memory."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(part.file_size for part in archive.infolist())
        if size > limit:
            raise InputError(
                f"{path} unpacks to {size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB. Use a smaller file."
            )


@contextmanager
def opening_spreadsheet(path: Path) -> Iterator[None]:
    """Refuse a spreadsheet that is too large, packed or unpacked, and turn what reading it raises into a message."""
    file_size(path, MAX_SPREADSHEET_BYTES)
    what = f"{path} is not a workbook, or is cut short, encrypted or damaged"
    with refusing_damage(what, "Save it again as .xlsx, with no password."):
        check_unpacked(path, MAX_SPREADSHEET_BYTES)
        yield
