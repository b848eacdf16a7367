"""Four-slice spreadsheets built as people build them, in seeded variety, with a fault planted on request."""

import random
from math import comb

import numpy as np
import openpyxl
from openpyxl.utils import get_column_letter as letter

SLICES = ("prior", "likelihood", "product", "posterior")
FAULTS = (
    "wrong number",
    "right number",
    "short total",
    "one prior cell",
    "no prior",
    "divides likelihood",
    "exchanged",
    "next row",
)
_WORDS = [
    ("Treatment", "Control", "Successes", "Trials", "Failures"),
    ("Behandlung", "Kontrolle", "Erfolge", "Versuche", "Misserfolge"),
    ("甲", "乙", "成功", "試行", "失敗"),
]
_GRIDS = [(0, 0.1, 11), (0.1, 0.1, 9), (0.05, 0.1, 10), (0.2, 0.15, 5), (0, 0.05, 21), (0.125, 0.125, 7)]


class ByHand:
    def __init__(self, seed, fault=None, grids=_GRIDS):
        chance = self.chance = random.Random(seed)
        self.fault, self.cause = fault, None
        self.treatment, self.control = (
            (chance.randint(n // 2 + 1, n - 2), n) if high else (chance.randint(2, n // 2 - 1), n)
            for high, n in ((True, chance.randint(10, 60)), (False, chance.randint(10, 60)))
        )
        first = chance.choice(grids)
        axes = [
            [round(start + step * at, 6) for at in range(count)]
            for start, step, count in (first, chance.choice([first, first, chance.choice(grids)]))
        ]
        self.rows, self.columns = axes[0][:: chance.choice([1, -1])], axes[1][:: chance.choice([1, 1, -1])]
        self.groups = (self.control, self.treatment) if chance.random() < 0.3 else (self.treatment, self.control)
        self.form = "outside" if fault == "exchanged" else chance.choice(["outside", "outside", "binomial", "direct"])
        self.margins, self.uses_failures = chance.random() < 0.6, chance.random() < 0.5
        kind = chance.choice(["formula", "ones", "sloped", "random"])
        shape = len(self.rows), len(self.columns)
        self.prior = {
            "formula": np.full(shape, 1 / np.prod(shape)),
            "ones": np.ones(shape),
            "sloped": 1.0 + np.add.outer(np.arange(shape[0]), 2 * np.arange(shape[1])),
            "random": np.random.default_rng(seed).integers(1, 9, shape) / 4,
        }[kind]
        self.prior_is_formula = kind == "formula"
        self.workbook = openpyxl.Workbook()
        self._arrange(chance.choice(["sheets", "stacked", "beside"]))

    def _arrange(self, how):
        chance, data = self.chance, self.workbook.active
        words = chance.choice(_WORDS)
        data.append([None, words[2], words[4 if self.uses_failures else 3]])
        for name, (successes, trials) in zip(words, (self.treatment, self.control), strict=False):
            data.append([name, successes, trials - successes if self.uses_failures else trials])
        top, left = chance.randint(8, 12), chance.randint(3, 6)
        self.at = {}
        for number, name in enumerate(SLICES):
            sheet = self.workbook.create_sheet(f"Blatt {number + 1}") if how == "sheets" else data
            row, column = (
                top + number * (len(self.rows) + 7) * (how == "stacked"),
                left + number * (len(self.columns) + 6) * (how == "beside"),
            )
            self.at[name] = sheet, row, column
            for i, value in enumerate(self.rows):
                sheet.cell(row + i, column - 1, value)
            for j, value in enumerate(self.columns):
                sheet.cell(row - 1, column + j, value)

    def cell(self, name, i, j):
        sheet, row, column = self.at[name]
        return sheet.cell(row + i, column + j)

    def ref(self, name, i, j, row_anchor="", column_anchor=""):
        sheet, row, column = self.at[name]
        return f"'{sheet.title}'!{column_anchor}{letter(column + j)}{row_anchor}{row + i}"

    def span(self, name, top, left, bottom, right):
        return f"{self.cell(name, top, left).coordinate}:{self.cell(name, bottom, right).coordinate}"

    def term(self, side, p, exchanged=False):
        row = 2 if self.groups[side] is self.treatment else 3
        s, other = f"Sheet!$B${row}", f"Sheet!$C${row}"
        f, n = (other, f"({s}+{other})") if self.uses_failures else (f"({other}-{s})", other)
        s, f = (f, s) if exchanged else (s, f)
        return f"BINOMDIST({s},{n},{p},FALSE)" if self.form == "binomial" else f"{p}^{s}*(1-{p})^{f}"

    def values(self):
        down, across = (
            np.array([(comb(n, s) if self.form == "binomial" else 1) * p**s * (1 - p) ** (n - s) for p in axis])
            for axis, (s, n) in zip((self.rows, self.columns), self.groups, strict=True)
        )
        likelihood = np.outer(down, across)
        product = self.prior * likelihood
        return dict(zip(SLICES, (self.prior, likelihood, product, product / product.sum()), strict=True))

    def live(self, path):
        n, m, fault, values = len(self.rows), len(self.columns), self.fault, self.values()
        peak = tuple(map(int, np.unravel_index(values["posterior"].argmax(), (n, m))))
        for i, j in np.ndindex(n, m):
            self.cell("prior", i, j).value = f"=1/{n * m}" if self.prior_is_formula else float(self.prior[i, j])
            p, q = self.ref("likelihood", i, -1, "", "$"), self.ref("likelihood", -1, j, "$")
            if self.form == "direct":
                self.cell("likelihood", i, j).value = f"={self.term(0, p)}*{self.term(1, q)}"
            else:
                self.cell("likelihood", i, -2).value = "=" + self.term(0, p, fault == "exchanged")
                self.cell("likelihood", -2, j).value = "=" + self.term(1, q)
                self.cell(
                    "likelihood", i, j
                ).value = f"={self.ref('likelihood', i, -2, '', '$')}*{self.ref('likelihood', -2, j, '$')}"
            prior = (
                ""
                if fault == "no prior"
                else (self.ref("prior", 0, 0, "$", "$") if fault == "one prior cell" else self.ref("prior", i, j)) + "*"
            )
            step = (1 if i + 1 < n else -1) * (fault == "next row" and i == peak[0])
            self.cell("product", i, j).value = f"={prior}{self.ref('likelihood', i + step, j)}"
            divided = self.ref("likelihood" if fault == "divides likelihood" else "product", i, j)
            self.cell("posterior", i, j).value = f"={divided}/{self.ref('product', n, m, '$', '$')}"
        for name in SLICES if self.margins else ():
            for i in range(n):
                self.cell(name, i, m).value = f"=SUM({self.span(name, i, 0, i, m - 1)})"
            for j in range(m):
                self.cell(name, n, j).value = f"=SUM({self.span(name, 0, j, n - 1, j)})"
        rows = (0, n - 1) if fault != "short total" else (0, n - 3) if peak[0] > n // 2 else (2, n - 1)
        self.cell("product", n, m).value = f"=SUM({self.span('product', rows[0], 0, rows[1], m - 1)})"
        name = self.chance.choice(SLICES[1:])
        if fault in ("wrong number", "right number"):
            self.cell(name, *peak).value = float(values[name][peak]) * (1.3 if fault == "wrong number" else 1)
        causes = {
            "short total": ("product", n, m, n, m),
            "exchanged": ("likelihood", 0, -2, n - 1, -2),
            "next row": ("product", peak[0], 0, peak[0], m - 1),
            "divides likelihood": ("posterior", 0, 0, n - 1, m - 1),
            **dict.fromkeys(("one prior cell", "no prior"), ("product", 0, 0, n - 1, m - 1)),
        }
        self._blame(*causes.get(fault, (name, *peak, *peak)))
        self.workbook.save(path)
        return path

    def printed(self, path):
        """Values only, rounded as for a book. Any fault is one misprint in the posterior."""
        values = self.values()
        for name, table in values.items():
            decimals = 3 if name == "posterior" else 4 - int(np.floor(np.log10(table.max())))
            for (i, j), value in np.ndenumerate(table):
                self.cell(name, i, j).value = round(float(value), decimals)
        peak = tuple(map(int, np.unravel_index(values["posterior"].argmax(), table.shape)))
        self.cell("posterior", *peak).value += 0.01 * bool(self.fault)
        self._blame("posterior", *peak, *peak)
        self.workbook.save(path)
        return path

    def _blame(self, name, *corners):
        first, last = self.span(name, *corners).split(":")
        self.cause = self.fault and (self.at[name][0].title, first if first == last else f"{first}:{last}")
