"""Find the returned files in a download as it comes: files, folders at any depth, and zips."""

import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from fourslices.errors import InputError
from fourslices.files.sizes import check_unpacked, file_size
from fourslices.files.writing import SPREADSHEETS
from fourslices.study.limits import printable

MAX_ENTRIES = 20_000
MAX_WORKBOOK_BYTES = 50_000_000
MAX_ZIP_BYTES = 2_000_000_000
"""For the zip itself, and when unpacked."""
_LITTER = ("~$", ".", "__MACOSX", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Returned:
    path: Path
    """The file, or the zip that holds it."""
    trail: str
    """The folders within the download and the file's name, which may say whose it is."""
    entry: zipfile.ZipInfo | None = None

    def __str__(self) -> str:
        return printable(str(self.path.parent / self.trail if self.entry else self.path))

    def contents(self) -> bytes:
        """The bytes of a workbook, or a refusal that says why there is none."""
        if not self.trail.lower().endswith(SPREADSHEETS):
            raise InputError(
                f"{self} is no workbook, nor a zip that can be read. Only {', '.join(SPREADSHEETS)} are marked."
            )
        if not self.entry:
            file_size(self.path, MAX_WORKBOOK_BYTES)
            return self.path.read_bytes()
        # Only with these methods does zipfile unpack no more than it is asked for.
        if self.entry.file_size > MAX_WORKBOOK_BYTES or self.entry.compress_type > zipfile.ZIP_DEFLATED:
            raise InputError(
                f"{self} is over the limit of {MAX_WORKBOOK_BYTES / 1e6:,.0f} MB, or packed in an unusual way."
            )
        with _opened(self.path) as archive, archive.open(self.entry) as member:
            return member.read(self.entry.file_size + 1)


def gather(paths: Iterable[Path], ours: Collection[Path]) -> Iterator[Returned]:
    """Every file but `ours`, since one that is no workbook still shows that a student sent something."""
    skipped = {path.resolve() for path in ours}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} is not found: check its name and folder.")
        if path.is_file():
            yield from (
                _in_zip(path, path.name)
                if path.suffix.lower() == ".zip"
                else [Returned(path, f"{path.parent.name}/{path.name}")]
            )
        for file in sorted(path.rglob("*")):
            parts, whole = file.relative_to(path).parts, file.resolve()
            if (
                file.is_file()
                and not _is_litter(parts)
                and skipped.isdisjoint([whole, *whole.parents[: len(parts) - 1]])
            ):
                trail, inside = "/".join([path.name, *parts]), []
                # One student's zip must not stop the others.
                with suppress(InputError):
                    inside = _in_zip(file, trail) if file.suffix.lower() == ".zip" else []
                yield from inside or [Returned(file, trail)]


def _is_litter(parts: Iterable[str]) -> bool:
    return any(part.startswith(_LITTER) for part in parts)


def _in_zip(path: Path, trail: str) -> list[Returned]:
    file_size(path, MAX_ZIP_BYTES)
    with _opened(path) as archive:
        check_unpacked(path, MAX_ZIP_BYTES)
        entries = archive.infolist()
    if len(entries) > MAX_ENTRIES:
        raise InputError(
            f"{path} has {len(entries):,} entries, and the limit is {MAX_ENTRIES:,}. Unpack it, and give the folder."
        )
    files = []
    for entry in sorted(entries, key=lambda each: each.filename):
        parts = [part for part in entry.filename.replace("\\", "/").split("/") if part.strip(".")]
        if not entry.is_dir() and not _is_litter(parts):
            files.append(Returned(path, "/".join([trail, *parts]), entry))
    return files


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except InputError:
        raise
    except Exception as error:  # Damage shows as nearly any error of zipfile or zlib.
        raise InputError(f"{path} is damaged, encrypted or not a zip ({error}). Download it again.") from None
