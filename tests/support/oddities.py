"""Right workbooks that each have something unusual. The counts are 13/20 and 6/18, or 7/12 for one proportion."""

from support.gallery import BODY, FIFTHS, PAIRS, TENTHS, WHOLE, C, T, column_table, grids

LIKELIHOOD = "$A16^$B$2*(1-$A16)^$B$4*B$15^$C$2*(1-B$15)^$C$4"
COUNTS = {
    "B1:C1": ["Drug", "Placebo"],
    "A2:A4": ["Cured", "Patients", "Not cured"],
    "B2:C3": [13, 6, 20, 18],
    "B4:C4": "=B3-B2",
}
ONE = {"A1:A2": ["Heads", "Tosses"], "B1:B2": [7, 12]}


def axes(values):
    return {place: values for top in (7, 15, 23, 31) for place in (f"B{top}:F{top}", f"A{top + 1}:A{top + 5}")}


TWO_GROUPS = {
    "sixths": grids() | axes([f"={k}/6" for k in range(1, 6)]),
    "axes from a start and a step": grids()
    | {"J1:J2": [0.137, "=1/7.3"], "A8": "=J1", "A9:A12": "=A8+$J$2", "B7": "=J1", "C7:F7": "=B7+$J$2"}
    | {f"A{top + 1}:A{top + 5}": "=A8" for top in (15, 23, 31)}
    | {f"B{top}:F{top}": "=B7" for top in (15, 23, 31)},
    "percentages": grids()
    | axes([10, 30, 50, 70, 90])
    | {"B16:F20": "=BINOMDIST($B$2,$B$3,$A16/100,0)*BINOMDIST($C$2,$C$3,B$15/100,0)"},
    "small percentages": grids()
    | axes([10, 15, 20, 25, 30])
    | {"B16:F20": "=BINOMDIST($B$2,$B$3,$A16/100,0)*BINOMDIST($C$2,$C$3,B$15/100,0)"},
    "one weight doubled": grids() | {"D10": "=2/25"},
    "a bent beta prior": grids() | {"B8:F12": "=$A8^3*(1-$A8)^2*B$7^2*(1-B$7)^3", "D10": 0.5},
    "models ruled out in the prior": grids() | {"F8:F9": 0},
    "a prior inside the product": grids() | {"B8:F12": None, "B24:F28": "=IF($A24=B$23,0.1,0.025)*B16"},
    "a prior in one cell": grids() | {"B8:F12": None, "J1": "=1/25", "B24:F28": "=$J$1*B16"},
    "a prior inside the likelihood": grids()
    | {
        "J1:J2": [2, 3],
        "B16:F20": "=$A16^($B$2+$J$1-1)*(1-$A16)^($B$4+$J$2-1)*B$15^($C$2+$J$1-1)*(1-B$15)^($C$4+$J$2-1)",
    },
    "weights at the edges": grids()
    | {"H8:H12": [1, 2, 4, 2, 1], "B13:F13": [3, 3, 2, 1, 1], "B8:F12": "=$H8*B$13/SUM($H$8:$H$12)/SUM($B$13:$F$13)"},
    "weights looked up": grids()
    | {
        "J2:J6": FIFTHS,
        "K2:K6": [0.1, 0.2, 0.4, 0.2, 0.1],
        "B8:F12": "=VLOOKUP($A8,$J$2:$K$6,2,0)*VLOOKUP(B$7,$J$2:$K$6,2,0)",
    },
    "factors looked up": grids()
    | {
        "J2:J6": FIFTHS,
        "K2:L6": "=BINOMDIST(B$2,B$3,$J2,0)",
        "B16:F20": "=INDEX($K$2:$K$6,MATCH($A16,$J$2:$J$6,0))*INDEX($L$2:$L$6,MATCH(B$15,$J$2:$J$6,0))",
    },
    "a table for each group": grids()
    | {"J16:N20": "=BINOMDIST($B$2,$B$3,$A16,0)", "P16:T20": "=BINOMDIST($C$2,$C$3,B$15,0)", "B16:F20": "=J16*P16"},
    "a likelihood scaled to 1": grids() | {"J16:N20": f"={LIKELIHOOD}", "B16:F20": "=J16/SUM($J$16:$N$20)"},
    "a huge scale factor": grids() | {"B16:F20": f"=1E12*{LIKELIHOOD}"},
    "common logarithms": grids() | {"B16:F20": f"=LOG10({LIKELIHOOD})", "B24:F28": "=B8*10^(B16-MAX($B$16:$F$20))"},
    "logarithms throughout": grids()
    | {
        "B8:F12": "=LN(1/25)",
        "B16:F20": f"=LN({LIKELIHOOD})",
        "B24:F28": "=B8+B16",
        "J28": "=MAX(B24:F28)",
        "H28": "=J28+LN(SUMPRODUCT(EXP(B24:F28-J28)))",
        "B32:F36": "=EXP(B24-$H$28)",
    },
    "a rounded likelihood": grids() | {"B16:F20": "=ROUND(BINOMDIST($B$2,$B$3,$A16,0)*BINOMDIST($C$2,$C$3,B$15,0),5)"},
    "all rounded": grids()
    | {
        "B16:F20": "=ROUND(BINOMDIST($B$2,$B$3,$A16,0)*BINOMDIST($C$2,$C$3,B$15,0),4)",
        "B24:F28": "=ROUND(B8*B16,6)",
        "B32:F36": "=ROUND(B24/$H$28,3)",
    },
    "a posterior per thousand": grids() | {"B32:F36": "=1000*B24/$H$28"},
    "a guarded division": grids() | {"B32:F36": '=IFERROR(IF($H$28>0,B24/$H$28,""),0)'},
    "a total of row sums": grids() | {"G24:G28": "=SUM(B24:F24)", "H28": "=SUM(G24:G28)"},
    "a total from the prior and the likelihood": grids() | {"H28": "=SUMPRODUCT(B8:F12,B16:F20)"},
    "a reciprocal of the total": grids() | {"H29": "=1/H28", "B32:F36": "=B24*$H$29"},
    "conditional probabilities": grids() | {"J31:N31": FIFTHS, "I32:I36": FIFTHS, "J32:N36": "=B32/SUM($B32:$F32)"},
    "a triangle copied by hand": grids()
    | {
        "J31:N31": FIFTHS,
        "I32:I36": FIFTHS,
        "J32:N36": "=B32",
        "N32:N35": None,
        "M32:M34": None,
        "L32:L33": None,
        "K32": None,
    },
    "a relative likelihood for a chart": grids() | {"J16:N20": "=B16/MAX($B$16:$F$20)"},
    "a transposed posterior": grids() | {"B32:F36": ("=TRANSPOSE(B24:F28)/H28",)},
    "the last cell as the rest": grids() | {"F36": "=1-SUM(B32:F35)-SUM(B36:E36)"},
    "a formula written another way": grids() | {"D26": "=D18*D10", "C34": "=C26/SUM(B24:F28)"},
    "a mixture prior": grids()
    | {"J8:N12": "=$A8^4*B$7^4", "P8:T12": "=(1-$A8)^4*(1-B$7)^4", "B8:F12": "=0.3*J8+0.7*P8"},
    "counts from a list": grids()
    | {
        "M1:M38": ["Drug"] * 20 + ["Placebo"] * 18,
        "N1:N38": [1] * 13 + [0] * 7 + [1] * 6 + [0] * 12,
        "B2:C2": "=SUMIF($M$1:$M$38,B1,$N$1:$N$38)",
        "B3:C3": "=COUNTIF($M$1:$M$38,B1)",
    },
    "counts by week": grids() | {"J1:K3": [6, 2, 4, 3, 3, 1], "B2:C2": "=SUM(J1:J3)"},
    "two by two": COUNTS
    | {
        "B7:C7": [0.3, 0.6],
        "A8:A9": [0.3, 0.6],
        "B8:C9": "=BINOMDIST($B$2,$B$3,$A8,0)*BINOMDIST($C$2,$C$3,B$7,0)",
        "B12:C13": "=B8/SUM($B$8:$C$9)",
    },
    "four models in a list": COUNTS
    | {
        "A7:B10": [0.3, 0.3, 0.3, 0.6, 0.6, 0.3, 0.6, 0.6],
        "C7:C10": 0.25,
        "D7:D10": "=BINOMDIST($B$2,$B$3,A7,0)*BINOMDIST($C$2,$C$3,B7,0)",
        "E7:E10": "=C7*D7",
        "F7:F10": "=E7/SUM(E$7:E$10)",
    },
    "a few chosen pairs": COUNTS
    | {
        "A7:B11": [0.5, 0.5, 0.6, 0.4, 0.7, 0.3, 0.65, 0.45, 0.4, 0.4],
        "C7:C11": 0.2,
        "D7:D11": "=BINOMDIST($B$2,$B$3,A7,0)*BINOMDIST($C$2,$C$3,B7,0)",
        "E7:E11": "=C7*D7",
        "F7:F11": "=E7/SUM(E$7:E$11)",
    },
    "pairs made from their numbers": COUNTS
    | {
        "A7:A31": list(range(25)),
        "B7:B31": "=0.1+0.2*INT(A7/5)",
        "C7:C31": "=0.1+0.2*MOD(A7,5)",
        "D7:D31": "=1/25",
        "E7:E31": "=B7^$B$2*(1-B7)^$B$4",
        "F7:F31": "=C7^$C$2*(1-C7)^$C$4",
        "G7:G31": "=D7*E7*F7",
        "H7:H31": "=G7/SUM(G:G)",
    },
    "pairs that stand apart": COUNTS
    | {
        "A7:A31": [t for t, _ in PAIRS],
        "B7:B31": "=1-A7",
        "C7:C31": "=A7^$B$2*B7^$B$4",
        "D7:D31": [c for _, c in PAIRS],
        "E7:E31": "=1-D7",
        "F7:F31": "=D7^$C$2*E7^$C$4",
        "G7:G31": "=C7*F7",
        "H7:H31": "=G7/SUM(G$7:G$31)",
    },
    "a grid from a spill": COUNTS
    | {
        "A7:A11": ("=_xlfn.SEQUENCE(5,1,0.1,0.2)",),
        "B6:F6": ("=TRANSPOSE(A7:A11)",),
        "B7:F11": ("=A7:A11^B2*(1-A7:A11)^B4*B6:F6^C2*(1-B6:F6)^C4",),
        "B14:F18": ("=B7:F11/SUM(B7:F11)",),
    },
    "a list for each group, and no joint table": COUNTS
    | {"A7:A15": TENTHS, "B7:C15": "=BINOMDIST(B$2,B$3,$A7,0)", "D7:E15": "=B7/SUM(B$7:B$15)"},
    "marginals beside the grid": grids()
    | {
        "J2:J6": FIFTHS,
        "K2:K6": "=SUM(B32:F32)",
        "L2:L6": f"=SUMPRODUCT(({C}=J2)*{BODY})",
        "M2:M6": "=SUM(K$2:K2)",
        "N2:N6": "=1-M2",
        "P1": f"=SUMPRODUCT({T}*{BODY})",
    },
    "zeros typed over tiny products": grids() | {"F24": 0},
}
ONE_GROUP = {
    "a column for 1 - p": ONE
    | {
        "A5:A13": TENTHS,
        "B5:B13": "=1-A5",
        "C5:C13": "=1/9",
        "D5:D13": "=A5^$B$1*B5^($B$2-$B$1)",
        "E5:E13": "=C5*D5",
        "F5:F13": "=E5/SUM(E$5:E$13)",
    },
    "a column for each power": ONE
    | {
        "A5:A13": TENTHS,
        "B5:B13": "=A5^$B$1",
        "C5:C13": "=(1-A5)^($B$2-$B$1)",
        "D5:D13": "=COMBIN($B$2,$B$1)*B5*C5",
        "E5:E13": "=D5/SUM(D$5:D$13)",
    },
    "columns of logarithms": ONE
    | {
        "A5:A13": TENTHS,
        "B5:B13": "=LN(A5)",
        "C5:C13": "=LN(1-A5)",
        "D5:D13": "=$B$1*B5+($B$2-$B$1)*C5",
        "E5:E13": "=EXP(D5)",
        "F5:F13": "=E5/SUM(E$5:E$13)",
    },
    "counts in every row": {
        "A5:A13": TENTHS,
        "B5:B13": 7,
        "C5:C13": 12,
        "D5:D13": "=BINOMDIST(B5,C5,A5,0)",
        "E5:E13": "=D5/SUM(D$5:D$13)",
    },
    "midpoints of bins": ONE
    | {
        "A5:A14": WHOLE[:-1],
        "B5:B14": "=A5+0.1",
        "C5:C14": "=(A5+B5)/2",
        "D5:D14": "=BETADIST(B5,2,2)-BETADIST(A5,2,2)",
        "E5:E14": "=BINOMDIST($B$1,$B$2,C5,0)",
        "F5:F14": "=D5*E5",
        "G5:G14": "=F5/SUM(F$5:F$14)",
    },
    "models in no order": ONE
    | {
        "A5:A9": [0.5, 0.2, 0.9, 0.6, 0.35],
        "B5:B9": 0.2,
        "C5:C9": "=BINOMDIST($B$1,$B$2,A5,0)",
        "D5:D9": "=B5*C5",
        "E5:E9": "=D5/SUM(D$5:D$9)",
    },
    "a row that repeats the total": column_table() | {"E6:E16": "=D6/F6", "F6:F16": "=$D$17"},
    "half weights at the ends": column_table()
    | {"A6:A16": [0.05, *TENTHS, 0.95], "D6": "=B6*C6/2", "D16": "=B16*C16/2"},
    "a normal prior": column_table() | {"B6:B16": "=NORMDIST(A6,0.5,0.15,FALSE)"},
    "a Jeffreys prior": column_table() | {"A6:A16": [0.05, *TENTHS, 0.95], "B6:B16": "=A6^-0.5*(1-A6)^-0.5"},
    "a strong prior, bent": column_table() | {"B6:B16": "=A6^20*(1-A6)^20", "B11": "=5*A11^20*(1-A11)^20"},
    "a rising prior": column_table() | {"B6:B16": list(range(11))},
    "two batches": column_table()
    | {"B1:C2": [3, 4, 5, 7], "F6:F16": "=E6*BINOMDIST($C$1,$C$2,A6,0)", "G6:G16": "=F6/SUM(F$6:F$16)"},
    "a prediction": column_table() | {"F6:F16": "=BINOMDIST(3,5,A6,0)", "G6:G16": "=F6*E6", "G17": "=SUM(G6:G16)"},
    "a table of predictions": column_table()
    | {"G5:L5": list(range(6)), "G6:L16": "=BINOMDIST(G$5,5,$A6,0)*$E6", "G17:L17": "=SUM(G6:G16)"},
    "a density for a chart": column_table()
    | {"F6:F16": "=_xlfn.BETA.DIST(A6,8,6,FALSE)", "G6:G16": "=F6*0.1", "H6:H16": "=G6-E6"},
    "a ratio of posterior to prior": column_table() | {"F6:F16": "=E6/B6", "G6:G16": "=C6/$C$11"},
    "tails both ways": column_table()
    | {"F6": "=E6", "F7:F16": "=F6+E7", "G6:G16": "=1-F6", "H6:H16": "=SUM(D$6:D6)/$D$17"},
    "one step": ONE
    | {
        "A5:A13": TENTHS,
        "B5:B13": "=1/9",
        "C5:C13": "=B5*BINOMDIST($B$1,$B$2,A5,0)/SUMPRODUCT($B$5:$B$13,BINOMDIST($B$1,$B$2,$A$5:$A$13,0))",
    },
    "a guarded logarithm": column_table()
    | {"C6:C16": "=IF(OR(A6=0,A6=1),-1000,$B$1*LN(A6)+($B$2-$B$1)*LN(1-A6))", "D6:D16": "=B6*EXP(C6)"},
    "a pasted likelihood": column_table() | {"C6:C16": [round(792 * p**7 * (1 - p) ** 5, 4) for p in WHOLE]},
}
NOT_BINOMIAL = {
    "at least so many": column_table() | {"C6:C16": "=1-BINOMDIST($B$1-1,$B$2,A6,TRUE)"},
    "discounted": column_table() | {"C1": 0.5, "C6:C16": "=(A6^$B$1*(1-A6)^($B$2-$B$1))^$C$1"},
    "counted twice": column_table() | {"C1": 2, "C6:C16": "=(A6^$B$1*(1-A6)^($B$2-$B$1))^$C$1"},
    "an imperfect test": column_table()
    | {"C1:C2": [0.9, 0.05], "C6:C16": "=BINOMDIST($B$1,$B$2,A6*$C$1+(1-A6)*$C$2,0)"},
    "an imperfect test, in a column": column_table()
    | {"F6:F16": "=A6*0.9+(1-A6)*0.05", "C6:C16": "=BINOMDIST($B$1,$B$2,F6,0)"},
    "a Poisson count under a beta prior": column_table()
    | {"C1:C2": [3, 5], "B6:B16": "=A6^$C$1*(1-A6)^$C$2", "C6:C16": "=(A6*$B$2)^$B$1*EXP(-A6*$B$2)"},
}
