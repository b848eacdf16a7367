import pytest

from fourslices.files.areas import Area
from fourslices.files.references import LAST_ROW, Reference, Token, areas_in, filled, lex, shifted
from fourslices.files.trees import Unreadable, canonical, parsed


def form(formula):
    return canonical(parsed(formula, lambda leaf: leaf.area("S") if isinstance(leaf, Reference) else leaf.text.lower()))


def test_each_kind_of_token():
    found = list(lex("""_xlfn.Beta.Inv(1.5E-3,"A1 ""x"" [")<=T1[[#This Row],[p1]]*[@q2]+rate&Old!#REF!&'A b'!B2"""))
    assert [token for token in found[:-1] if token.kind != "sign"] == [
        Token("function", "BETA.INV"),
        Token("number", "1.5E-3"),
        Token("text", '"A1 ""x"" ["'),
        Token("structured", "T1[[#This Row],[p1]]"),
        Token("structured", "[@q2]"),
        Token("name", "rate"),
        Token("error", "Old!#REF!"),
    ]
    assert Token("sign", "<=") in found and found[-1].area("") == Area("A b", 2, 2)


def test_whole_columns_and_rows():
    assert next(areas_in("SUM(Data!B:$C)", "")) == Area("Data", 1, 2, LAST_ROW, 2)
    assert shifted("SUM(B:$C)+SUM(3:$4)+LOG10(A$1)", 2, 1) == "SUM(C:$C)+SUM(5:$4)+LOG10(B$1)"


@pytest.mark.parametrize("formula", ["$A7*C$5/SUM('A b'!$C7:$M7)+SUM(B:B)", "1/121"])
def test_filling_is_shifting(formula):
    down, along = range(-1, 3), range(30)
    assert list(filled(formula, down, along)) == [shifted(formula, row, column) for row in down for column in along]


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("A1*B1*C1", "+S!$C$1 * (B1*A1)", True),
        ("POWER(A1,2)>=0.50", ".5<=(A1)^2", True),
        ("BETAINV(0.1,a,b)", "_xlfn.BETA.INV(1E-1,A,B)", True),
        ("A1/B1", "B1/A1", False),
        ("A1-(B1-C1)", "A1-B1-C1", False),
        ("A1*(B1+C1)", "A1*B1+C1", False),
        ("-A1^2", "-(A1^2)", False),
        ("A1>B1", "B1>A1", False),
        ('A1&"x"', '"x"&A1', False),
    ],
)
def test_which_formulas_are_the_same(first, second, same):
    assert (form(first) == form(second)) == same


@pytest.mark.parametrize("formula", ["", "1+", "SUM(1", "1 2", "(1,2)", "{1,2}", "(" * 5000 + "1"])
def test_unreadable_formulas(formula):
    with pytest.raises(Unreadable):
        form(formula)
