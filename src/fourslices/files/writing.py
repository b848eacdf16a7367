"""Write files without losing any."""

import contextlib
import os
import threading
import unicodedata
import uuid
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path

from fourslices.errors import InputError, bad

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
WRITING = threading.Lock()
"""Held while a draft exists, so that a process that is told to stop can wait for it to go."""
Where = str | os.PathLike[str]
GIVEN: ContextVar[frozenset[Hashable]] = ContextVar("given", default=frozenset())
"""The files that the running command was given to read, by their identities."""


def identity(path: Where) -> Hashable:
    """The same for every name that leads to one file. Some network drives do not number their files."""
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(Path(path).resolve())


@contextlib.contextmanager
def protecting(paths: Iterable[Where]) -> Iterator[None]:
    """Within this, none of these files is replaced, even by force."""
    token = GIVEN.set(GIVEN.get() | set(filter(None, map(identity, paths))))
    try:
        yield
    finally:
        GIVEN.reset(token)


def is_lock(path: Where) -> bool:
    """Whether this is one of the files that Office, LibreOffice or macOS leave beside a document."""
    return Path(path).name.startswith(("~$", ".~lock.", "._"))


def with_suffix(path: Where, *suffixes: str) -> Path:
    if Path(path).suffix.lower() not in suffixes:
        raise bad("the output file", str(path), f"end its name with {' or '.join(suffixes)}.")
    return Path(path)


def check_replaceable(path: Path, *, force: bool, untouched: Callable[[Path], bool]) -> None:
    """Only a file that we wrote, and that nobody has saved since, may be replaced unasked."""
    try:
        if not path.exists():
            return
        if path.is_dir():
            raise InputError(f"{path} is a folder: give the name of a file.")
        if identity(path) in GIVEN.get():
            raise InputError(f"{path} was given to be read, so it is never replaced. Choose another name with -o.")
        for lock in (f"~${path.name}", f".~lock.{path.name}#"):
            if path.with_name(lock).exists():
                raise InputError(
                    f"{path} is open in Excel or another program. Close it and try again; "
                    f"if it is closed, delete {lock}."
                )
        if not force and not untouched(path):
            raise InputError(
                f"{path} exists and may hold someone's work: it is not as fourslices left it. "
                "Choose another name with -o, or replace it with --force."
            )
    except OSError as error:
        raise _unwritable(path, error) from None


def write_file(path: Path, data: bytes, *, force: bool, untouched: Callable[[Path], bool]) -> Path:
    """Whatever stops this, the path holds either all of its old contents or all of the new."""
    check_replaceable(path, force=force, untouched=untouched)
    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    with WRITING:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        except OSError as error:
            raise _unwritable(path, error) from None
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()
    return path


def _unwritable(path: Path, error: OSError) -> InputError:
    fix = "Free some space, or choose another place with -o."
    if isinstance(error, PermissionError):
        fix = "If it is open in Excel or another program, close it. Otherwise choose another place with -o."
    return InputError(f"cannot write {path}: {error.strerror}. {fix}")


def distinct_stems(names: Iterable[str], reserved: Iterable[str] = ()) -> list[str]:
    """File names, without suffix, that are legal and differ from each other on Windows, macOS and Linux."""
    from pathvalidate import sanitize_filename

    taken = {name.casefold() for name in reserved}
    copies: dict[str, int] = {}
    stems = []
    for name in names:
        plain = unicodedata.normalize("NFC", name).translate(dict.fromkeys(map(ord, "[]#%"), "-"))
        stem = base = sanitize_filename(plain.strip(" .~-"), replacement_text="-", max_len=120).strip(" .") or "unnamed"
        while stem.casefold() in taken:
            copies[base.casefold()] = copies.get(base.casefold(), 1) + 1
            stem = f"{base} ({copies[base.casefold()]})"
        taken.add(stem.casefold())
        stems.append(stem)
    return stems
