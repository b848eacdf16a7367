"""The audit's own working-out of formulas, held against LibreOffice's."""

import numpy as np
import openpyxl
import pytest
from support.gallery import build
from support.programs import libreoffice

from fourslices.auditing.calculation import Calculation
from fourslices.auditing.operands import Operand
from fourslices.files.areas import Area
from fourslices.files.spreadsheet import ErrorValue, read_spreadsheet

CELLS = {
    "A1:A6": [0.1, 0.2, None, 0.4, "text", 0.7],
    "B1:B6": [3, 1, 4, 1, 5, 9],
    "C1:C6": [1, 2, 3, 5, 8, 13],
    "name rate": "Sheet1!$A$2",
}
FORMULAS = """
    A1:A6*10  -A1^2+5%  A3+1  A5+1  1/A3  0.1+0.2=0.3  A5>99  A3=0  A3=""  "a"&A1&A3  rate*2  SUM(A:A)  COUNT(A1:A6)
    COUNTA(A1:A6)  AVERAGE(A1:A6)  MEDIAN(B1:B6)  STDEV(B1:B6)  PRODUCT(B1:B6)  MAX(A1:B6)
    LARGE(B1:B6,2)  SMALL(B1:B6,3)
    SUMPRODUCT(A1:A6,B1:B6)  SUMPRODUCT((B1:B6>2)*C1:C6)  SUMPRODUCT(A1:A6*B1:B6)  SUMIF(A1:A6,">0.15",B1:B6)
    SUMIFS(C1:C6,B1:B6,1,A1:A6,"<"&0.3)  COUNTIF(A1:A6,"text")  AVERAGEIF(B1:B6,1,C1:C6)  _xlfn.MINIFS(C1:C6,B1:B6,">3")
    MATCH(6,C1:C6)  MATCH(1,B1:B6,0)  MATCH(0,C1:C6)  INDEX(A1:C6,4,3)  SUM(INDEX(A1:C6,0,2))  VLOOKUP(4,B1:C6,2,FALSE)
    LOOKUP(4,C1:C6,B1:B6)  SUM(OFFSET(B1,1,0,3))  SUM(INDIRECT("B2:B3"))  PERCENTILE(B1:B6,0.3)  ROUND(-2.675,2)
    ROUNDUP(0.21,1)  INT(-0.5)  MOD(7,3)  COMBIN(20,7)  FACT(6)  GAMMALN(4.5)  LOG(8,2)  LN(0)  IFERROR(1/0,7)
    IF(A1>1,,2)  CHOOSE(2,5,6)  AND(A1>0,B1>5)  BINOMDIST(3,10,0.2,FALSE)  BINOMDIST(3,10,0.2,TRUE)
    BINOMDIST(0,4,0,FALSE)
    BETADIST(0.4,3,5)  _xlfn.BETA.DIST(0.4,3,5,FALSE)  BETAINV(0.1,3,5)  NORMDIST(1,0,2,FALSE)  TEXT(0.12345,"0.0%")
    ROW()+COLUMN(C1)+ROWS(A1:A6)  VALUE(MID("p=0.25",3,9))  ASIN(0.3)  ASINH(2)  COS(1)
    FIXED(1234.56,1)  FIXED(1234.5,0,TRUE)  COSH(1)  SINH(1)  CEILING(0.31,0.1)
    FLOOR(0.3,0.1)  NORMINV(0.2,1,2)  NORMSDIST(1)  SUMSQ(B1:B6)  CHAR(65)  LEN(A5)  SUBSTITUTE(A5,"t","n")
    ADDRESS(3,28)  ADDRESS(3,2,4)  HYPERLINK("#A1","here")  _xlfn.IFNA(MATCH(0,C1:C6),2)
    LEFT(A5,2)  RIGHT(A5,3)  MID(A5,2,2)  LOWER("Ab")  TRUNC(-2.78,1)  _xlfn.CONCAT(A5,B1)
    SUM(INDEX(A1:C6,2,0))  SUM(INDEX(A1:C6,0,0))  INDEX(A1:C6,1,4)  SUM(INDEX(A1:C6,7,0))  COUNTIF(B1:B6,"<>1")  PI()
""".split()  # noqa: SIM905


def test_formulas_give_what_libreoffice_gives(tmp_path):
    path = build(tmp_path / "a.xlsx", CELLS, {f"E{row}": f"={each}" for row, each in enumerate(FORMULAS, 1)})
    right = openpyxl.load_workbook(libreoffice([path], tmp_path / "out")[0], data_only=True).active["E"]
    calc = Calculation(read_spreadsheet(path))
    for formula, cell in zip(FORMULAS, right, strict=True):
        value = calc.value(("Sheet1", cell.row, 5))
        if cell.data_type == "e":
            assert isinstance(value, ErrorValue), formula
        else:
            assert value == (cell.value if cell.data_type == "s" else pytest.approx(float(cell.value))), formula
    assert not calc.unproven


def test_scenarios_and_edits_leave_the_workbook_as_it_was(tmp_path):
    path = build(tmp_path / "a.xlsx", CELLS, {"D1:D6": "=B1*$C$2", "E1": "=SUM(D1:D7)"})
    calc, total = Calculation(read_spreadsheet(path)), ("Sheet1", 1, 5)
    supposed = calc.supposing({Area("Sheet1", 2, 3): Operand(np.array([[[1.0, 10.0]]]))})
    assert supposed.read(Area(*total)).numbers.ravel().tolist() == [23, 230]
    assert calc.supposing({Area("Sheet1", 2, 4, 2, 1): "=C2"}).value(total) == 41
    assert calc.edited({("Sheet1", 7, 4): "=C6"}).value(total) == 59
    assert calc.value(total) == 46


def test_a_long_chain_a_circle_and_an_unknown_function(tmp_path):
    cells = {"A1:A3000": "=A2+1", "B1": "=B2", "B2": "=B1", "C1": "=ZORP(A1)"}
    calc = Calculation(read_spreadsheet(build(tmp_path / "a.xlsx", cells)))
    assert calc.value(("Sheet1", 1, 1)) == 3000
    calc.read(Area("Sheet1", 1, 2, 2, 2))
    assert {at[2] for at in calc.unproven} == {2, 3}


def test_copies_that_read_each_other_across_two_columns(tmp_path):
    cells = {"A1:B1": [1, 0], "A2:A9": "=B1+1", "B2:B9": "=A2*2", "C1:C9": "=SUM(A$1:A1)", "D1:D9": '=IF(A1>3,A1,"")'}
    calc = Calculation(read_spreadsheet(build(tmp_path / "a.xlsx", cells)))
    assert [calc.value(("Sheet1", 9, column)) for column in (1, 2, 3, 4)] == [255, 510, 503, 255]
    assert calc.value(("Sheet1", 1, 4)) == "" and not calc.unproven
    assert calc.precedents([Area("Sheet1", 3, 1)]) == {("Sheet1", 2, 2), ("Sheet1", 2, 1), ("Sheet1", 1, 2)}


def test_copied_sums(tmp_path):
    sums = {"D1:D6": "=SUM(A1:C1)", "A8:C8": "=SUM(A$1:A$6)", "E1:E3": "=SUM(B$1:C1)", "F1:G1": "=SUM($B1:B1)"}
    calc = Calculation(read_spreadsheet(build(tmp_path / "a.xlsx", CELLS, sums)))
    found = [calc.read(block.area).numbers.ravel().tolist() for block in calc.blocks if block.formula]
    assert found == list(map(pytest.approx, [[4.1, 3.2, 7, 6.4, 13, 22.7], [4, 7, 14], [3, 4], [1.4, 23, 32]]))
