"""What the same work costs with other tools. Run as a script, it is the XlsxWriter peer of a whole process."""

import sys


def our_workbook(treatment, control, points, path):
    import fourslices as fs

    fs.analyse(treatment=treatment, control=control, points=points).to_excel(path, force=True)


def xlsxwriter_cells(sheets, path):
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"constant_memory": True}) as workbook:
        style = workbook.add_format({"num_format": "0.000"})
        for name, cells in sheets.items():
            sheet = workbook.add_worksheet(name)
            for row, column, value, formula in cells:
                if formula:
                    sheet.write_formula(row - 1, column - 1, formula, style, value)
                else:
                    sheet.write(row - 1, column - 1, value, style)


def wolfxl_rows(sheets, path):
    """With no styles and no stored values, by its quickest route."""
    import wolfxl

    workbook = wolfxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(path)


def quad_and_brentq(s1, n1, s2, n2):
    """P(higher) and the 90% interval, on scipy.special rather than the far slower scipy.stats."""
    from math import exp, log, log1p

    from scipy.integrate import quad
    from scipy.optimize import brentq
    from scipy.special import betainc, betaincinv, betaln

    a, b, c, d = s1 + 1, n1 - s1 + 1, s2 + 1, n2 - s2 + 1
    low, high = betaincinv(c, d, [1e-9, 1 - 1e-9])
    norm = betaln(c, d)

    def above(x):
        return quad(
            lambda y: exp((c - 1) * log(y) + (d - 1) * log1p(-y) - norm) * (1 - betainc(a, b, min(1, max(0, y + x)))),
            low,
            high,
        )[0]

    return above(0), *(brentq(lambda x, tail=tail: above(x) - tail, -1, 1) for tail in (0.95, 0.05))


def count_visits(path):
    import pandas as pd

    frame = pd.read_csv(path)
    assert not frame["visitor_id"].duplicated().any()
    return frame.groupby("variant")["converted"].agg(["sum", "size"])


def compare_with_openpyxl(first, second):
    import openpyxl

    books = [openpyxl.load_workbook(path, read_only=True, data_only=True) for path in (first, second)]
    pairs = (zip(*(book[name].values for book in books), strict=False) for name in books[0].sheetnames)
    return sum(x != y for sheet in pairs for rows in sheet for x, y in zip(*rows, strict=False))


def four_slices(points, path):
    from xlsxwriter.utility import xl_col_to_name

    names = [xl_col_to_name(column) for column in range(points + 2)]
    grid = [at / (points - 1) for at in range(points)]
    down, across = [p**23 * (1 - p) ** 18 for p in grid], [p**11 * (1 - p) ** 26 for p in grid]
    share, total = 1 / points**2, sum(down) * sum(across)
    cells = {
        "Prior": lambda at, i, j: (share, f"=1/{points**2}"),
        "Likelihood": lambda at, i, j: (down[i] * across[j], f"=$A{i + 3}*{names[j + 2]}$1"),
        "Product": lambda at, i, j: (share * down[i] * across[j], f"=Prior!{at}*Likelihood!{at}"),
        "Posterior": lambda at, i, j: (down[i] * across[j] / total, f"=Product!{at}/Product!$A$1"),
    }

    def body(cell):
        return ((i + 3, j + 3, *cell(f"{names[j + 2]}{i + 3}", i, j)) for i in range(points) for j in range(points))

    xlsxwriter_cells({name: body(cell) for name, cell in cells.items()}, path)


if __name__ == "__main__":
    four_slices(int(sys.argv[1]), sys.argv[2])
