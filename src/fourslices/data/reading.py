"""What the user has said about how to read a table, and what comes of reading it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fourslices.data.cells import Integers
from fourslices.errors import InputError, bad


@dataclass(frozen=True)
class Reading:
    columns: Mapping[str, str] = field(default_factory=dict)
    """Our names for columns, with the file's headers. A header of `none` says that there is no such column."""
    where: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    """The groups that are picked, as the `treatment`, the `control`, or the one `group`."""
    success: str | None = None
    missing: tuple[str, ...] | None = None
    """Outcomes to leave out, beside blanks and the like. If it is empty, not even those are."""
    rows: str | None = None
    sheet: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.rows not in (None, "sum", "last"):
            raise bad("--rows", self.rows, "give sum to add a group's rows up, or last if they are running totals.")

    def denies(self, name: str) -> bool:
        return self.columns.get(name, "").lower() == "none"

    def refuse(self, *names: str, shape: str) -> None:
        """These would have no effect on a table of this shape."""
        for name in names:
            if name in self.columns and not self.denies(name):
                raise InputError(f"--{name}-column does not apply to {shape}. Leave it out.")
            if getattr(self, name, None) is not None:
                raise InputError(f"--{name} does not apply to {shape}. Leave it out.")


@dataclass(frozen=True)
class Tally:
    shape: str
    success: str
    groups: list[str]
    """The control is first."""
    successes: Integers
    """Running totals, with a row for each look and a column for each group."""
    trials: Integers
    remark: str = ""
    looks: Sequence[str] = ()
