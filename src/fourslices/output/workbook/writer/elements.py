"""What the parts' XML has in common. Their tags, and the order of their children, are those of ECMA-376, part 1."""

from collections.abc import Iterable

SCHEMAS = "http://schemas.openxmlformats.org"
SPREADSHEET = f"{SCHEMAS}/spreadsheetml/2006/main"
DRAWING = f"{SCHEMAS}/drawingml/2006"
RELATIONSHIPS = f"{SCHEMAS}/officeDocument/2006/relationships"
GAP = "\0"
"""It marks the place of a sheet's cells, and stands on each side of the key of a block that a chart copies."""


def list_of(tag: str, children: Iterable[str], attributes: str = "") -> str:
    """An element around others, or nothing if there are none. Excel rejects an empty list."""
    inside = "".join(children)
    return inside and f"<{tag}{attributes}>{inside}</{tag}>"
