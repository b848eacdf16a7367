"""Write files without losing any."""

import contextlib
import os
import threading
import unicodedata
import uuid
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path

from fourslices.errors import InputError, bad, option

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
WRITING = threading.Lock()
"""Held while a draft exists, so that a process that is told to stop can wait for it to go."""
Where = str | os.PathLike[str]
GIVEN: ContextVar[set[Hashable]] = ContextVar("given")
"""The files that the running command has read, by their identities. Outside a command it is not set."""


def identity(path: Where) -> Hashable:
    """Give a key that is the same for every name of one file, or None if there is no such file.

    Some network drives do not number their files, and there the key is the resolved path.
    """
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(Path(path).resolve())


def protect(path: Where) -> None:
    """Keep a file that is read from being replaced, even by force, until the command ends."""
    GIVEN.get(set()).add(identity(path))


def stale(present: Iterable[Path], written: Iterable[Path]) -> list[str]:
    """Name the files that are present but were not written. Where case is ignored, a file may keep its old spelling."""
    in_use = {None, *map(identity, written)}
    return sorted(path.name for path in present if identity(path) not in in_use)


def is_lock(path: Where) -> bool:
    """Whether this is one of the files that Office, LibreOffice or macOS leave beside a document."""
    return Path(path).name.startswith(("~$", ".~lock.", "._"))


def ending(path: Where) -> str:
    """A file's suffix in lower case, since Windows and macOS take .XLSX for .xlsx."""
    return Path(path).suffix.lower()


def is_spreadsheet(path: Path) -> bool:
    return ending(path) in SPREADSHEETS and not is_lock(path)


def with_suffix(path: Where, *suffixes: str) -> Path:
    """Give the path, or refuse it if it ends in none of these suffixes."""
    if ending(path) not in suffixes:
        raise bad("the output file", str(path), f"end its name with {' or '.join(suffixes)}.")
    return Path(path)


@contextlib.contextmanager
def making(path: Path) -> Iterator[None]:
    """Turn a failure of the disk, at any step on the way to this file, into an error that names the file."""
    try:
        yield
    except OSError as error:
        fix = (
            "If it is open in Excel or another program, close it. Otherwise choose another place."
            if isinstance(error, PermissionError)
            else "Check the name, and that there is free space both there and for temporary files."
        )
        raise InputError(f"cannot write {path}: {error.strerror}. {fix}") from None


def check_replaceable(path: Path, *, force: bool, untouched: Callable[[Path], bool]) -> None:
    """Refuse a path where writing could lose someone's work.

    Only a file that we wrote, and that nobody has saved since, may be replaced unasked.
    """
    with making(path):
        if not path.exists():
            return
        if path.is_dir():
            raise InputError(f"{path} is a folder: give the name of a file.")
        if identity(path) in GIVEN.get(()):
            raise InputError(f"{path} was given to be read, so it is never replaced. Choose another name.")
        # Renaming over a file needs no leave from the file itself, and root has leave for any.
        if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
            raise InputError(f"{path} is read-only, so it is not replaced. Choose another name, or make it writable.")
        for lock in _locks_of(path):
            if path.with_name(lock).exists():
                raise InputError(
                    f"{path} is open in Excel or another program. Close it and try again; "
                    f"if it is closed, delete {lock}."
                )
        if not force and not untouched(path):
            raise InputError(
                f"{path} exists and may hold someone's work: it is not as fourslices left it. "
                f"Choose another name, or replace it with {option('force', True)}."
            )


def _locks_of(path: Path) -> tuple[str, str]:
    """Name the files that Office and LibreOffice keep beside this document while it is open.

    Word drops up to two of the name's first characters, so long as six are left before the suffix.
    """
    dropped = min(2, len(path.stem[6:])) if ending(path) == ".docx" else 0
    return f"~${path.name[dropped:]}", f".~lock.{path.name}#"


def write_file(path: Path, data: bytes, *, force: bool, untouched: Callable[[Path], bool]) -> Path:
    """Write the file, if it is replaceable. Whatever stops this, it holds all its old contents or all the new."""
    check_replaceable(path, force=force, untouched=untouched)
    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    with WRITING, making(path):
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()
    return path


def distinct_stems(names: Iterable[str], reserved: Iterable[str] = ()) -> list[str]:
    """File names, without suffix, that are legal and differ from each other on Windows, macOS and Linux."""
    from pathvalidate import sanitize_filename

    taken = {name.casefold() for name in reserved}
    copies = Counter[str]()
    stems = []
    for name in names:
        plain = unicodedata.normalize("NFC", name).translate(dict.fromkeys(map(ord, "[]#%"), "-"))
        stem = base = sanitize_filename(plain.strip(" .~-"), replacement_text="-", max_len=120).strip(" .") or "unnamed"
        while stem.casefold() in taken:
            copies[base.casefold()] += 1
            stem = f"{base} ({copies[base.casefold()] + 1})"
        taken.add(stem.casefold())
        stems.append(stem)
    return stems
