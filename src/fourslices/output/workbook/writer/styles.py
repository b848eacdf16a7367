"""A workbook's styles: a named one for each of the theme's roles, and the looks of its conditional formats."""

from collections import defaultdict
from html import escape
from itertools import count

from fourslices.output.figures import possible_formats
from fourslices.output.theme import Theme
from fourslices.output.workbook.writer.elements import SPREADSHEET, list_of
from fourslices.output.workbook.writer.sheet import Book

_FIRST_FORMAT = 164
"""Number formats below this are Excel's own."""
_INKS = {"alarm": "alarm", "underlined": "alarm", "faint": "muted", "blank": "paper"}
_NORMAL = '<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>'


class Styles:
    """The lists in styles.xml, to which cells and rules refer by number."""

    def __init__(self, book: Book, theme: Theme) -> None:
        self._theme = theme
        self._codes = defaultdict(count(_FIRST_FORMAT).__next__, General=0)
        self._highlights: dict[str, int] = defaultdict(count().__next__)
        # Excel expects its own font, two fills, border and style at the head of these lists.
        self._lists = {
            "fonts": ['<font><sz val="11"/><name val="Calibri"/><family val="2"/></font>'],
            "fills": [_fill("none"), _fill("gray125")],
            "borders": ["<border/>"],
            "cellStyleXfs": [_NORMAL],
            "cellXfs": [_NORMAL],
            "cellStyles": ['<cellStyle name="Normal" xfId="0" builtinId="0"/>'],
        }
        self.of_cell: dict[tuple[str, str], int] = {}
        """A style's number, by role and number format."""
        used = {(each.style, each.kind) for sheet in book.sheets for each in sheet.fixed}
        used |= {(each.style, each.kind) for each in book.placed.values()}
        for role in sorted(dict(used)):
            self._add_role(role, {code for style, kind in used if style == role for code in possible_formats(kind)})

    def _add(self, tag: str, xml: str) -> int:
        self._lists[tag].append(xml)
        return len(self._lists[tag]) - 1

    def _add_role(self, role: str, codes: set[str]) -> None:
        """Add a role's named style, and a cell's style for it in each of these number formats."""
        theme, look = self._theme, self._theme.styles[role]
        bold, italic = "<b/>" * bool(look.get("bold")), "<i/>" * bool(look.get("italic"))
        wrap, shrink, indent = (bool(look.get(key)) for key in ("wrap", "shrink", "indent"))
        size, ink = round(2 * theme.size * look.get("scale", 1)) / 2, theme.colours[look.get("colour", "ink")]
        font = self._add(
            "fonts",
            f'<font>{bold}{italic}<sz val="{size:g}"/><color rgb="FF{ink}"/><name val="{theme.font}"/></font>',
        )
        fill = self._add("fills", _fill("solid", theme.colours[look["fill"]])) if "fill" in look else 0
        border = self._add("borders", _border(look.get("border"), theme.colours["rule"]))
        across, down = look.get("align", "left"), "top" if look.get("top") else "center"
        rest = (
            f'fontId="{font}" fillId="{fill}" borderId="{border}" applyAlignment="1"><alignment horizontal="{across}" '
            f'vertical="{down}" wrapText="{wrap:d}" shrinkToFit="{shrink:d}" indent="{indent:d}"/></xf>'
        )
        named, name = self._add("cellStyleXfs", f'<xf numFmtId="0" {rest}'), role.replace("_", " ")
        self._add("cellStyles", f'<cellStyle name="Fourslices {name}" xfId="{named}"/>')
        for code in sorted(codes):
            self.of_cell[role, code] = self._add("cellXfs", f'<xf numFmtId="{self._codes[code]}" xfId="{named}" {rest}')

    def of_highlight(self, code: str | None, looks: tuple[str, ...] = (), heat: float = 0) -> int:
        """The number of a conditional format's look."""
        colours, parts = self._theme.colours, []
        if looks:
            inks = [f'<color rgb="FF{colours[_INKS[look]]}"/>' for look in looks if look in _INKS]
            bold, underline = "<b/>" * ("faint" not in looks), '<u val="single"/>' * ("underlined" in looks)
            parts.append(list_of("font", [bold, underline, *inks[:1]]))
        if code:
            parts.append(self._format(code))
        fill = next((colours[f"{look}_fill"] for look in ("alarm", "diagonal") if look in looks), None)
        if fill or heat:
            ends = zip(bytes.fromhex(colours["paper"]), bytes.fromhex(colours["heat"]), strict=True)
            shade = fill or bytes(round(low + heat * (high - low)) for low, high in ends).hex().upper()
            parts.append(f'<fill><patternFill><bgColor rgb="FF{shade}"/></patternFill></fill>')
        if "diagonal" in looks:
            parts.append(_border("box", colours["ink"]))
        return self._highlights[list_of("dxf", parts)]

    def _format(self, code: str) -> str:
        return f'<numFmt numFmtId="{self._codes[code]}" formatCode="{escape(code)}"/>'

    def xml(self) -> str:
        formats = [self._format(code) for code, number in self._codes.items() if number]
        lists = {"numFmts": formats, **self._lists, "dxfs": list(self._highlights)}
        children = (list_of(tag, items, f' count="{len(items)}"') for tag, items in lists.items())
        return list_of("styleSheet", children, f' xmlns="{SPREADSHEET}"')


def _fill(pattern: str, colour: str = "") -> str:
    ink = colour and f'<fgColor rgb="FF{colour}"/>'
    return f'<fill><patternFill patternType="{pattern}">{ink}</patternFill></fill>'


def _border(where: str | None, colour: str) -> str:
    edges = (edge for edge in ("left", "right", "top", "bottom") if where in (edge, "box"))
    sides = "".join(f'<{edge} style="thin"><color rgb="FF{colour}"/></{edge}>' for edge in edges)
    return f"<border>{sides}</border>"
