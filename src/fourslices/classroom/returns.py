"""Find the returned files in a download as it comes: files, folders at any depth, and zips."""

import re
import zipfile
from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from fourslices.errors import InputError, refusing_damage
from fourslices.files.sizes import check_unpacked, file_size
from fourslices.files.writing import SPREADSHEETS, ending, identity
from fourslices.study.limits import printable

MAX_ENTRIES = 20_000
MAX_WORKBOOK_BYTES = 50_000_000
MAX_ZIP_BYTES = 2_000_000_000
"""For the zip itself, and when unpacked."""
_LITTER = re.compile(r"/(~\$|\.+[^./]|__MACOSX|Thumbs\.db|desktop\.ini|$)")
"""In a path: a hidden file or folder, what a system leaves beside files, or a zip's entry for a folder."""


class Returned(NamedTuple):
    """A file that came back, on the disk or in a zip."""

    path: Path
    """The file, or the zip that holds it."""
    trail: str
    """The folders within the download and the file's name, which may say whose it is."""
    entry: zipfile.ZipInfo | None = None

    def __str__(self) -> str:
        return printable(str(self.path / self.entry.filename if self.entry else self.path))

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
    skipped = set(map(identity, ours))
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} is not found: check its name and folder.")
        yield from _files(path, f"{path.parent.name}/{path.name}" if path.is_file() else path.name, skipped)


def _files(path: Path, trail: str, skipped: Collection[Hashable]) -> list[Returned]:
    """The files in a folder or a zip, or else the file itself."""
    if not path.is_dir():
        return _in_zip(path, trail) if ending(path) == ".zip" else [Returned(path, trail)]
    files = []
    for each in sorted(path.glob("*")):
        is_plain = each.is_file() or (each.is_dir() and not each.is_symlink())
        if is_plain and not _LITTER.match(f"/{each.name}") and identity(each) not in skipped:
            try:
                files += _files(each, f"{trail}/{each.name}", skipped)
            except InputError:  # One student's zip must not stop the others.
                files.append(Returned(each, f"{trail}/{each.name}"))
    return files


def _in_zip(path: Path, trail: str) -> list[Returned]:
    """The files in a zip, or the zip itself if it has none."""
    file_size(path, MAX_ZIP_BYTES)
    with _opened(path) as archive:
        check_unpacked(path, MAX_ZIP_BYTES)
        entries = archive.infolist()
    if len(entries) > MAX_ENTRIES:
        raise InputError(
            f"{path} has {len(entries):,} entries, and the limit is {MAX_ENTRIES:,}. Unpack it, and give the folder."
        )
    files = [Returned(path, f"{trail}/{entry.filename}".replace("\\", "/"), entry) for entry in entries]
    return [file for file in sorted(files, key=str) if not _LITTER.search(file.trail, len(trail))] or [
        Returned(path, trail)
    ]


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    with (
        refusing_damage(f"{path} is damaged, encrypted or not a zip", "Download it again."),
        zipfile.ZipFile(path) as archive,
    ):
        yield archive
