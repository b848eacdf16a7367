"""Right workbooks in many layouts and wordings, each with slips that may be planted in it.

A workbook is a mapping from a place to what goes there. A formula is filled across its range, a list goes along it,
and a tuple is an array formula. A place with no sheet is on the sheet of the place before it.
"""

import openpyxl
from openpyxl.formula.translate import Translator
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table

TENTHS = [number / 10 for number in range(1, 10)]
FIFTHS = [0.1, 0.3, 0.5, 0.7, 0.9]
WHOLE = [number / 10 for number in range(11)]


def build(path, *layers):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for layer in layers:
        title = workbook.sheetnames[0] if workbook.sheetnames else "Sheet1"
        for place, content in layer.items():
            if place.startswith("name "):
                workbook.defined_names[place[5:]] = DefinedName(place[5:], attr_text=content)
                continue
            if place.startswith("table "):
                workbook[title].add_table(Table(displayName=place[6:], ref=content))
                continue
            title = place.rpartition("!")[0] or title
            sheet = workbook[title] if title in workbook else workbook.create_sheet(title)
            area = CellRange(place.rpartition("!")[2].strip())
            cells = [sheet.cell(*at) for at in area.cells]
            if isinstance(content, tuple):
                cells[0].value = ArrayFormula(area.coord, content[0])
            elif isinstance(content, str) and content.startswith("=") and "[" not in content:
                translator = Translator(content, cells[0].coordinate)
                for cell in cells:
                    cell.value = translator.translate_formula(cell.coordinate)
            else:
                for cell, value in zip(
                    cells, content if isinstance(content, list) else [content] * len(cells), strict=True
                ):
                    cell.value = value
    workbook.save(path)
    return path


def listed(label_column, value_column, first_row, *rows):
    """Labels with their formulas, one under another."""
    return {
        f"{column}{row}": content
        for row, pair in enumerate(rows, first_row)
        for column, content in zip((label_column, value_column), pair, strict=True)
    }


def grids(names=("Drug", "Placebo"), corner="Drug \\ Placebo", kinds=("Cured", "Patients", "Not cured")):
    """Four slices of five by five, one under another. The posterior is B32:F36."""
    found = {"B1:C1": list(names), "A2:A4": list(kinds), "B2:C3": [13, 6, 20, 18], "B4:C4": "=B3-B2"}
    for top, title in zip((6, 14, 22, 30), ("Prior", "Likelihood", "Prior × likelihood", "Posterior"), strict=True):
        found |= {
            f"A{top}": title,
            f"A{top + 1}": corner,
            f"B{top + 1}:F{top + 1}": FIFTHS,
            f"A{top + 2}:A{top + 6}": FIFTHS,
        }
    return found | {
        "B8:F12": "=1/25",
        "B16:F20": "=$A16^$B$2*(1-$A16)^$B$4*B$15^$C$2*(1-B$15)^$C$4",
        "B24:F28": "=B8*B16",
        "G28": "Total",
        "H28": "=SUM(B24:F28)",
        "B32:F36": "=B24/$H$28",
    }


def column_table(**more):
    """One proportion. The posterior is E6:E16."""
    return {
        "A1:A2": ["Heads", "Tosses"],
        "B1:B2": [7, 12],
        "A5:E5": ["θ", "Prior", "Likelihood", "Prior x Likelihood", "Posterior"],
        "A6:A16": WHOLE,
        "B6:B16": "=1/11",
        "C6:C16": "=BINOMDIST($B$1,$B$2,A6,FALSE)",
        "D6:D16": "=B6*C6",
        "E6:E16": "=D6/D$17",
        "A17": "Sum",
        "B17:E17": "=SUM(B6:B16)",
    } | more


T, C, BODY = "$A$32:$A$36", "$B$31:$F$31", "$B$32:$F$36"
PAIRS = [(t, c) for t in FIFTHS for c in FIFTHS]

GALLERY = {
    "words": (
        grids()
        | {"G31": "Marginal", "G32:G36": "=SUM(B32:F32)", "A37": "Total", "B37:G37": "=SUM(B32:B36)"}
        | listed(
            "J",
            "K",
            2,
            ("Chance that the drug beats the placebo", f"=SUMPRODUCT(({T}>{C})*{BODY})"),
            ("Probability of a tie", "=B32+C33+D34+E35+F36"),
            ("Probability placebo is better", "=1-K2-K3"),
            ("Expected cure rate, drug", f"=SUMPRODUCT({T},G32:G36)"),
            ("E[p_placebo]", f"=SUMPRODUCT({C}*{BODY})"),
            ("Mean difference", "=K5-K6"),
            ("Pr(drug is at least as good as placebo)", "=K2+K3"),
            ("P(drug exceeds placebo by at least 0.4)", f"=SUMPRODUCT((ROUND({T}-{C},6)>=0.4)*{BODY})"),
            ("SD of drug", f"=SQRT(SUMPRODUCT(({T}-K5)^2*G32:G36))"),
            ("Posterior odds that drug is better", "=K2/(1-K2)"),
            ("Check: adds up to 1?", '=IF(ABS(SUM(K2:K4)-1)<1E-9,"OK","Problem")'),
            ("Most likely value for placebo", f"=INDEX({C},MATCH(MAX(B37:F37),B37:F37,0))"),
            ("P(drug > 50%)", f'=SUMIF({T},">0.5",G32:G36)'),
            ("Prior probability of no difference", "=B8+C9+D10+E11+F12"),
            ("Bayes factor for equality", "=K3/(1-K3)/(K15/(1-K15))"),
            ("Observed rate, drug", "=B2/B3"),
            ("P(drug better), %", "=ROUND(100*K2,1)"),
        )
        | {"J20": '="The chance that the drug is better is "&TEXT(K2,"0.0%")&"."'},
        [
            {"K2": f"=SUMPRODUCT(({T}>={C})*{BODY})"},
            {"K2": f"=SUMPRODUCT(({T}>{C})*B24:F28)"},
            {"K3": "=B32+C33+D34+E35"},
            {"K4": "=1-K2"},
            {"K5": f"=AVERAGE({T})*SUM(G32:G36)"},
            {"K6": f"=SUMPRODUCT({T}*{BODY})"},
            {"K7": "=K6-K5"},
            {"K9": f"=SUMPRODUCT((ROUND({T}-{C},6)>0.4)*{BODY})"},
            {"K10": f"=SUMPRODUCT(({T}-K5)^2*G32:G36)"},
            {"K2": 0.93},
            {"G34": "=SUM(B34:C34)"},
            {"G32:G36": "=SUM(C32:F32)"},
            {"D37": 0.01},
            {"H28": "=SUM(B24:F27)"},
            {"H28": 1e-12},
            {"C4": "=B3-C2"},
            {"B4": 9},
            {"B16:F20": "=$A16^$C$2*(1-$A16)^$C$4*B$15^$B$2*(1-B$15)^$B$4"},
            {"B16:F20": "=$A16^$B$2*(1-$A16)^$B$4*B$15^$B$2*(1-B$15)^$B$4"},
            {"B16:F20": "=$A16^$B$4*(1-$A16)^$B$2*B$15^$C$4*(1-B$15)^$C$2"},
            {"B16:F20": "=$A16^$B$2*(1-$A16)^$B$4+B$15^$C$2*(1-B$15)^$C$4"},
            {"B16:F20": "=$A16^$B$2*(1-$A16)^$B$4"},
            {"B24:F28": "=B8+B16"},
            {"B32:F36": "=B24/SUM($B24:$F24)"},
            {"B32:F36": "=B24"},
            {"D19": None},
            {"A34": 0.55},
            {"C10": 0.4},
        ],
    ),
    "masks": (
        grids(("A", "B"), "pA ↓  pB →", ("Conversions", "Visitors", "Bounces"))
        | {"J30": "Posterior where B > A", "K31:O31": "=B31", "J32:J36": "=A32", "K32:O36": "=IF(K$31>$J32,B32,0)"}
        | {"J22": "B − A", "K24:O28": "=ROUND(B$23-$A24,2)"}
        | {"A40:C40": ["B − A", "Probability", "Cumulative"], "A41:A49": [step / 5 for step in range(-4, 5)]}
        | {"B41:B49": f"=SUMIF($K$24:$O$28,A41,{BODY})", "C41": "=B41", "C42:C49": "=C41+B42", "B50": "=SUM(B41:B49)"}
        | listed(
            "E",
            "F",
            40,
            ("P(B > A)", "=SUM(K32:O36)"),
            ("Expected difference (B − A)", "=SUMPRODUCT(A41:A49,B41:B49)"),
            ("Level", 0.9),
        )
        | {"F44:G44": ["Lower", "Upper"], "E45": "Credible interval"}
        | {
            "F45": "=INDEX(A41:A49,MATCH((1-F42)/2,C41:C49,1)+1)",
            "G45": "=INDEX(A41:A49,MATCH(TRUE,INDEX(C41:C49>=(1+F42)/2,0),0))",
        },
        [
            {"K32:O36": "=IF(K$31>=$J32,B32,0)"},
            {"N33": 0},
            {"B41:B49": "=SUMIF(K24:O28,A41,B32:F36)"},
            {"B41:B49": "=SUMIF($K$24:$O$28,A41,$B$8:$F$12)"},
            {"C44": "=B44"},
            {"L27": 0.2},
            {"K24:O28": "=ROUND($A24-B$23,2)"},
            {"F45": "=INDEX(A41:A49,MATCH(1-F42,C41:C49,1)+1)"},
            {"G45": 0.4},
        ],
    ),
    "one proportion": (
        column_table()
        | {
            "F5:G5": ["θ × posterior", "Cumulative"],
            "F6:F16": "=A6*E6",
            "G6:G16": "=SUM(E$6:E6)",
            "F17": "=SUM(F6:F16)",
        }
        | listed(
            "I",
            "J",
            5,
            ("Posterior mean", "=F17"),
            ("P(θ > 0.5)", '=SUMIF(A6:A16,">0.5",E6:E16)'),
            ("P(0.4 ≤ θ ≤ 0.6)", "=SUM(E10:E12)"),
            ("MAP estimate", "=INDEX(A6:A16,MATCH(MAX(E6:E16),E6:E16,0))"),
            ("Probability the coin is fair", "=E11"),
            ("Probability that the next toss is heads", "=SUMPRODUCT(A6:A16,E6:E16)"),
            ("Median", '=INDEX(A6:A16,COUNTIF(G6:G16,"<0.5")+1)'),
            ("Posterior variance", "=SUMPRODUCT(A6:A16^2,E6:E16)-J5^2"),
            ("Marginal likelihood", "=D17"),
        )
        | {"I15": "80% credible interval"}
        | listed(
            "I",
            "J",
            16,
            ("From", '=INDEX(A6:A16,COUNTIF(G6:G16,"<0.1")+1)'),
            ("To", '=INDEX(A6:A16,COUNTIF(G6:G16,"<0.9")+1)'),
        ),
        [
            {"J6": '=SUMIF(A6:A16,">=0.5",E6:E16)'},
            {"J7": "=SUM(E10:E13)"},
            {"F6:F16": "=A6*B6"},
            {"D17": "=SUM(D6:D13)"},
            {"E6:E16": "=D6/C$17"},
            {"E6:E16": "=D6/D17"},
            {"C6:C16": "=BINOMDIST($B$1,$B$2,A6,TRUE)"},
            {"C6:C16": "=A6^$B$1*(1-A6)^$B$2"},
            {"C6:C16": "=BINOMDIST($B$1,$B$2,B6,FALSE)"},
            {"D6:D16": "=C6"},
            {"D12": "=B12*C11"},
            {"J8": "=MAX(E6:E16)"},
            {"A9": 0.35},
        ],
    ),
    "weights and logarithms": (
        {"Data!A1:A3": ["n", "x", "n - x"], "B1:B3": [400, 130, "=B1-B2"], "Grid!A2": 0.05, "A3:A20": "=A2+0.05"}
        | {"A1:H1": ["p", "Weight", "Prior", "log L", "Shifted", "Scaled", "Joint", "Normalised"]}
        | {"B2:B20": [min(k, 20 - k) for k in range(1, 20)], "C2:C20": "=B2/SUM($B$2:$B$20)"}
        | {"D2:D20": "=Data!$B$2*LN(A2)+Data!$B$3*LN(1-A2)", "E2:E20": "=D2-MAX(D$2:D$20)", "F2:F20": "=EXP(E2)"}
        | {"G2:G20": "=C2*F2", "H2:H20": "=G2/SUM(G$2:G$20)", "J1:K1": ["Mean", "P(p < 1/2)"]}
        | {"J2": "=SUMPRODUCT(A2:A20,H2:H20)", "K2": "=SUM(H2:H10)"},
        [
            {"Grid!D2:D20": "=Data!$B$2*LN(A2)+Data!$B$1*LN(1-A2)"},
            {"Grid!F8": 0.5},
            {"Grid!G2:G20": "=C2*E2"},
            {"Grid!C7": 0.5},
            {"Grid!K2": "=SUM(H2:H6)"},
            {"Data!B3": "=B1+B2"},
        ],
    ),
    "excel table": (
        {"K1:M1": ["Arm", "Responders", "Enrolled"], "K2:M3": ["Standard care", 5, 17, "New therapy", 11, 16]}
        | {"A1:H1": ["p_new", "p_standard", "Prior", "L new", "L standard", "Product", "Posterior", "New higher"]}
        | {"A2:B26": [value for pair in PAIRS for value in pair], "C2:C26": 1}
        | {
            "D2:D26": "=BINOMDIST($L$3,$M$3,Models[[#This Row],[p_new]],FALSE)",
            "E2:E26": "=BINOMDIST($L$2,$M$2,B2,FALSE)",
        }
        | {
            "F2:F26": "=C2*D2*E2",
            "G2:G26": "=Models[[#This Row],[Product]]/SUM(Models[Product])",
            "H2:H26": "=IF(A2>B2,1,0)",
        }
        | {"table Models": "A1:H26"}
        | listed(
            "K",
            "L",
            6,
            ("P(new therapy is better than standard care)", "=SUMIFS(Models[Posterior],Models[New higher],1)"),
            ("Mean of p_standard", "=SUMPRODUCT(B:B,G:G)"),
        ),
        [
            {"E2:E26": "=BINOMDIST($L$2,$M$2,A2,FALSE)"},
            {"D2:D26": "=BINOMDIST($L$3,$M$2,A2,FALSE)"},
            {"H2:H26": "=IF(A2>=B2,1,0)"},
            {"F2:F26": "=C2*D2"},
            {"G18": 0.3},
            {"L7": "=SUMPRODUCT(A:A,G:G)"},
        ],
    ),
    "side by side, with one set of axes": (
        listed(
            "A",
            "B",
            1,
            ("Treatment successes", 9),
            ("Treatment failures", 4),
            ("Control successes", 3),
            ("Control failures", 10),
        )
        | {f"name {name}": f"Sheet1!$B${row}" for row, name in enumerate(("s_t", "f_t", "s_c", "f_c"), 1)}
        | {"C7": "Control rate", "A9": "Treatment rate", "C8:G8": [10, 30, 50, 70, 90], "B9:B13": [90, 70, 50, 30, 10]}
        | {"C9:G13": [1, 1, 1, 2, 4, 1, 1, 2, 4, 2, 1, 2, 4, 2, 1, 2, 4, 2, 1, 1, 4, 2, 1, 1, 1]}
        | {
            "I9:M13": "=($B9/100)^s_t*(1-$B9/100)^f_t*(C$8/100)^s_c*(1-C$8/100)^f_c",
            "O9:S13": "=C9*I9",
            "U9:Y13": "=O9/SUM($O$9:$S$13)",
        }
        | {"A16": "P(T>C)", "B16": "=SUM(U9:X9,U10:W10,U11:V11,U12)"},
        [{"B16": "=SUM(U9:X9,U10:V10,U11:V11,U12)"}, {"Q10": "=E10*K11"}, {"O9:S13": "=$C$9*I9"}],
    ),
    "updating": (
        {"A1:C1": ["Batch", "Successes", "Failures"], "A2:C3": ["Monday", 3, 7, "Tuesday", 8, 4]}
        | {
            "A6:H6": [
                "p",
                "Prior",
                "Likelihood 1",
                "Product 1",
                "Posterior 1",
                "Likelihood 2",
                "Product 2",
                "Posterior 2",
            ]
        }
        | {"A7:A15": TENTHS, "B7:B15": [0.05, 0.05, 0.1, 0.15, 0.3, 0.15, 0.1, 0.05, 0.05]}
        | {"C7:C15": "=$A7^$B$2*(1-$A7)^$C$2", "D7:D15": "=B7*C7", "E7:E15": "=D7/SUM(D$7:D$15)"}
        | {"F7:F15": "=$A7^$B$3*(1-$A7)^$C$3", "G7:G15": "=E7*F7", "H7:H15": "=G7/SUM(G$7:G$15)"}
        | listed(
            "A",
            "B",
            18,
            ("Mean after batch 1", "=SUMPRODUCT(A7:A15,E7:E15)"),
            ("Mean after batch 2", "=SUMPRODUCT(A7:A15,H7:H15)"),
        ),
        [
            {"G7:G15": "=B7*F7"},
            {"F7:F15": "=$A7^$B$2*(1-$A7)^$C$2"},
            {"H7:H15": "=G7/SUM(D$7:D$15)"},
            {"B19": "=SUMPRODUCT(A7:A15,E7:E15)"},
        ],
    ),
    "a list for each group": (
        {"B1:C1": ["Treatment", "Control"], "A2:A3": ["Successes", "Trials"], "B2:C3": [8, 3, 12, 11], "A6:A10": FIFTHS}
        | {
            "A5:G5": ["p", "Prior T", "Likelihood T", "Posterior T", "Prior C", "Likelihood C", "Posterior C"],
            "B6:B10": 0.2,
            "E6:E10": [0.3, 0.3, 0.2, 0.1, 0.1],
        }
        | {"C6:C10": "=BINOMDIST($B$2,$B$3,A6,0)", "D6:D10": "=B6*C6/SUMPRODUCT(B$6:B$10,C$6:C$10)"}
        | {"F6:F10": "=BINOMDIST($C$2,$C$3,A6,0)", "G6:G10": "=E6*F6/SUMPRODUCT(E$6:E$10,F$6:F$10)"}
        | {
            "A13": "Joint posterior",
            "A14": "T \\ C",
            "B14:F14": FIFTHS,
            "A15:A19": FIFTHS,
            "B15:F19": ("=MMULT(D6:D10,TRANSPOSE(G6:G10))",),
        }
        | listed(
            "A",
            "B",
            22,
            ("P(treatment > control)", "=SUMPRODUCT((A15:A19>B14:F14)*B15:F19)"),
            ("Control mean", "=SUMPRODUCT(A6:A10,G6:G10)"),
        ),
        [
            {"B22": "=SUMPRODUCT((A15:A19<B14:F14)*B15:F19)"},
            {"F6:F10": "=BINOMDIST($C$2,$B$3,A6,0)"},
            {"B23": "=SUMPRODUCT(A6:A10,D6:D10)"},
        ],
    ),
    "beta prior, in German": (
        grids(("Behandlung", "Kontrolle"), "Behandlung \\ Kontrolle", ("Erfolge", "Versuche", "Misserfolge"))
        | {"A6": "A-priori", "A14": "Plausibilität", "A22": "Produkt", "A30": "A-posteriori", "G28": "Summe"}
        | {
            "E2:E3": ["alpha", "beta"],
            "F2:F3": [2, 3],
            "B8:F12": "=$A8^($F$2-1)*(1-$A8)^($F$3-1)*B$7^($F$2-1)*(1-B$7)^($F$3-1)",
        }
        | listed(
            "A",
            "B",
            39,
            ("Wahrscheinlichkeit Behandlung besser", f"=SUMPRODUCT(--({T}>{C})*{BODY})"),
            ("Mittelwert Kontrolle", f"=SUMPRODUCT({C}*{BODY})"),
            ("Exact mean of Kontrolle (beta)", "=(C2+F2)/(C3+F2+F3)"),
        ),
        [{"B39": f"=SUMPRODUCT(--({T}<{C})*{BODY})"}, {"B24:F28": "=B16"}, {"D10": 0.3}],
    ),
    "no titles, and all in one step": (
        {"A1:B2": [11, 19, 4, 17], "B4:F4": FIFTHS, "A5:A9": FIFTHS, "B12:F12": "=B4", "A13:A17": "=A5"}
        | {
            "B5:F9": "=COMBIN($B$1,$A$1)*POWER($A5,$A$1)*POWER(1-$A5,$B$1-$A$1)*BINOMDIST($A$2,$B$2,B$4,0)",
            "B13:F17": ("=B5:F9/SUM(B5:F9)",),
        },
        [{"B13:F17": ("=B5:F9/SUM(B5:F8)",)}, {"C8": 0.01}],
    ),
    "across, with two models": (
        {
            "A1:D1": ["Hits", 8, "Misses", 2],
            "A3:A7": ["Model", "Prior", "Likelihood", "Product", "Posterior"],
            "B3:C3": [0.5, 0.75],
            "B4:C4": [0.9, 0.1],
        }
        | {
            "B5:C5": "=B3^$B$1*(1-B3)^$D$1",
            "B6:C6": "=B4*B5",
            "D6": "=B6+C6",
            "B7:C7": "=B6/$D6",
            "A9": "P(p = 0.75)",
            "B9": "=C7",
        },
        [{"B9": "=B7"}, {"B5:C5": "=B3^$D$1*(1-B3)^$B$1"}],
    ),
}
