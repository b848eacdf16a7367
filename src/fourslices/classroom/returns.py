"""Find the returned files in a download as it comes: files, folders at any depth, and zips."""

import os
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from fourslices.errors import InputError
from fourslices.files.sizes import file_size
from fourslices.files.writing import SPREADSHEETS
from fourslices.study.spec import printable

MAX_ENTRIES = 20_000
MAX_WORKBOOK_BYTES = 50_000_000
MAX_ZIP_BYTES = 2_000_000_000
"""For the zip itself, and for its workbooks when unpacked."""
_LITTER = ("~$", ".", "__MACOSX", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Returned:
    path: Path
    """The file, or the zip that holds it."""
    trail: str
    """The folders within the download and the file's name, which may say whose it is."""
    entry: int | None = None
    """Its place in the zip, where two files may have one name."""

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.trail).suffix.lower()

    def __str__(self) -> str:
        return printable(str(self.path) if self.entry is None else str(self.path.parent / self.trail))


def gather(paths: Iterable[Path], ours: Collection[Path]) -> list[Returned]:
    """Every file, since one that is no workbook still shows that a student sent something. `ours` are passed over."""
    skipped = {path.resolve() for path in ours}
    found: dict[tuple[Path, int | None], Returned] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} is not found: check its name and folder.")
        if path.is_dir():
            files = [each for file in _walk(path, skipped) for each in _in_folder(file, path)]
        elif path.suffix.lower() == ".zip":
            files = _in_zip(path, path.name)
        else:
            files = [] if path.name.startswith(_LITTER) else [Returned(path, f"{path.parent.name}/{path.name}")]
        for each in files:
            found.setdefault((each.path.resolve(), each.entry), each)
    return list(found.values())


def _walk(folder: Path, skipped: Collection[Path]) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read the folder {error.filename}: {error.strerror}.")

    for parent, folders, files in os.walk(folder, onerror=refuse):
        for names in (folders, files):
            kept = (name for name in names if not name.startswith(_LITTER))
            names[:] = sorted(name for name in kept if Path(parent, name).resolve() not in skipped)
        yield from (Path(parent, name) for name in files)


def _in_folder(file: Path, folder: Path) -> list[Returned]:
    trail = f"{folder.name}/{file.relative_to(folder).as_posix()}"
    if file.suffix.lower() == ".zip":
        try:
            return _in_zip(file, trail) or [Returned(file, trail)]
        except InputError:
            pass  # One student's zip must not stop the others. It is refused again when it is opened.
    return [Returned(file, trail)]


def _in_zip(path: Path, trail: str) -> list[Returned]:
    with _opened(path) as archive:
        entries = archive.infolist()
    fix = "Unpack it, and give the folder."
    if len(entries) > MAX_ENTRIES:
        raise InputError(f"{path} has {len(entries):,} entries, and the limit for a zip is {MAX_ENTRIES:,}. {fix}")
    if sum(each.file_size for each in entries if each.filename.lower().endswith(SPREADSHEETS)) > MAX_ZIP_BYTES:
        raise InputError(f"{path} unpacks to over {MAX_ZIP_BYTES / 1e6:,.0f} MB of workbooks, the limit. {fix}")
    files = []
    for at, entry in enumerate(entries):
        parts = [part for part in entry.filename.replace("\\", "/").split("/") if part not in ("", ".", "..")]
        if parts and not entry.is_dir() and not any(part.startswith(_LITTER) for part in parts):
            files.append(Returned(path, "/".join([trail, *parts]), at))
    return sorted(files, key=lambda file: file.trail)


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    file_size(path, MAX_ZIP_BYTES)
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except InputError:
        raise
    except Exception as error:  # Damage shows as nearly any error of zipfile or zlib.
        raise InputError(f"{path} is damaged, encrypted or not a zip ({error}). Download it again.") from None


def contents(file: Returned) -> bytes:
    """The bytes of a workbook, or a refusal that says why there is none."""
    if file.entry is None and file.suffix == ".zip":
        _in_zip(file.path, file.trail)
    if file.suffix not in SPREADSHEETS:
        raise InputError(f"{file} is not a workbook. Only {', '.join(SPREADSHEETS)} files are marked.")
    if file.entry is None:
        file_size(file.path, MAX_WORKBOOK_BYTES)
        return file.path.read_bytes()
    with _opened(file.path) as archive:
        entry = archive.infolist()[file.entry]
        if entry.file_size > MAX_WORKBOOK_BYTES:
            raise InputError(f"{file} is over {MAX_WORKBOOK_BYTES / 1e6:,.0f} MB, the limit for a returned workbook.")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Only with these does zipfile unpack no more than it is asked for.
            raise InputError(f"{file} is packed in an unusual way. Unpack the zip, and give the folder.")
        with archive.open(entry) as member:
            return member.read(entry.file_size + 1)
