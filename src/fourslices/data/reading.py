"""What the user has said about how to read a table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from fourslices.data.cells import as_text, plain
from fourslices.errors import InputError, bad, option


@dataclass
class Reading:
    """The data options, which it turns into text. Functions take one as `how`."""

    columns: Mapping[str, Any] = field(default_factory=dict)
    """Our names for columns, with the file's headers. A header of `none` says that there is no such column."""
    where: Mapping[str, Any] = field(default_factory=dict)
    labels: Mapping[str, Any] = field(default_factory=dict)
    """The groups that are picked, as the `treatment`, the `control`, or the one `group`."""
    success: str | None = None
    missing: tuple[str, ...] | None = None
    """Outcomes to leave out, beside blanks and the like. If it is empty, not even those are."""
    rows: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    against: tuple[str, str] | None = None
    """Where `columns` names rows, and so gives the `success`: "trials" or "failures", and the name of those rows."""

    def __post_init__(self) -> None:
        self.columns, self.labels = (
            {plain(name): as_text(value) for name, value in each.items() if value is not None}
            for each in (self.columns, self.labels)
        )
        self.where = {as_text(header): as_text(value) for header, value in self.where.items()}
        if self.rows not in (None, "sum", "last"):
            raise bad(option("rows"), self.rows, "give sum to add a group's rows up, or last for running totals.")

    def denies(self, name: str) -> bool:
        """Whether the user has said that there is no such column."""
        return plain(self.columns.get(name, "")) == "none"

    def names(self, name: str) -> bool:
        """Whether the user has given this column's header."""
        return name in self.columns and not self.denies(name)

    def refuse(self, *names: str, shape: str) -> None:
        """Refuse these options, which would have no effect on a table of this shape."""
        for name in names:
            if self.names(name) or getattr(self, name, None) is not None:
                given = option(f"{name}_column" if self.names(name) else name)
                raise InputError(f"{given} does not apply to {shape}. Leave it out.")
