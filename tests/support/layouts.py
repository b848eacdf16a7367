"""More workbooks for the gallery, which vary what is read from the posterior and where the inputs are."""

from support.gallery import BODY, FIFTHS, PAIRS, TENTHS, WHOLE, C, T, column_table, grids, listed

USUAL = grids(("Treatment", "Control"), "pT \\ pC", ("Successes", "Trials", "Failures"))
NO_COUNTS = {place: content for place, content in USUAL.items() if place not in ("B1:C1", "A2:A4", "B2:C3", "B4:C4")}
ANSWER = listed("A", "B", 40, ("P(treatment > control)", f"=SUMPRODUCT(({T}>{C})*{BODY})"))

LAYOUTS = {
    "a sum for each row": (
        USUAL
        | {
            "H31": "T better",
            "H32:H36": '=SUMIF($B$31:$F$31,"<"&A32,B32:F32)',
            "G37": "P(treatment better)",
            "H37": "=SUM(H32:H36)",
        },
        [{"H32:H36": '=SUMIF($B$31:$F$31,"<="&A32,B32:F32)'}, {"H35": 0.3}, {"H37": "=SUM(H32:H35)"}],
    ),
    "diagonals added by hand": (
        USUAL
        | {
            "A40:C40": ["d", "P(d)", "P(at least d)"],
            "A41:A49": [0.8, 0.6, 0.4, 0.2, 0, -0.2, -0.4, -0.6, -0.8],
            "B41:B49": [
                "=B36",
                "=B35+C36",
                "=B34+C35+D36",
                "=B33+C34+D35+E36",
                "=B32+C33+D34+E35+F36",
                "=C32+D33+E34+F35",
                "=D32+E33+F34",
                "=E32+F33",
                "=F32",
            ],
            "C41:C49": "=SUM(B$41:B41)",
            "A51": "P(d>0)",
            "B51": "=C44",
        },
        [{"B43": "=B34+C35"}, {"B51": "=C45"}, {"C41:C49": "=SUM(B41:B41)"}, {"A43": 0.5}],
    ),
    "marginals in a table of their own": (
        USUAL
        | {
            "J1:N1": ["p", "Treatment", "Control", "Cum. treatment", "Cum. control"],
            "J2:J6": FIFTHS,
            "K2:K6": "=SUM(B32:F32)",
            "L2:L6": f"=SUMPRODUCT(({C}=J2)*{BODY})",
            "M2:N6": "=SUM(K$2:K2)",
        }
        | listed(
            "A",
            "B",
            40,
            ("Treatment: lower 90% limit", '=INDEX(J2:J6,COUNTIF(M2:M6,"<0.05")+1)'),
            ("Treatment: upper 90% limit", '=INDEX(J2:J6,COUNTIF(M2:M6,"<0.95")+1)'),
            ("Mean control", "=SUMPRODUCT(J2:J6,L2:L6)"),
        ),
        [{"L2:L6": "=SUM(B32:F32)"}, {"B41": '=INDEX(J2:J6,COUNTIF(N2:N6,"<0.95")+1)'}, {"K4": "=SUM(B34:D34)"}],
    ),
    "counts in words": (
        NO_COUNTS
        | {"A1": "Treatment: 13 of 20 cured. Control: 6 of 18.", "B16:F20": "=$A16^13*(1-$A16)^7*B$15^6*(1-B$15)^12"}
        | ANSWER,
        [
            {"B16:F20": "=$A16^13*(1-$A16)^20*B$15^6*(1-B$15)^18"},
            {"B16:F20": "=$A16^6*(1-$A16)^12*B$15^13*(1-B$15)^7"},
            {"C18": "=$A18^12*(1-$A18)^7*C$15^6*(1-C$15)^12"},
        ],
    ),
    "a testing prior": (
        USUAL
        | {"E1": "Prior probability of equality", "F1": 0.5, "B8:F12": "=IF($A8=B$7,$F$1/5,(1-$F$1)/20)"}
        | listed(
            "A",
            "B",
            40,
            ("P(equal)", f"=SUMPRODUCT(({T}={C})*{BODY})"),
            ("Bayes factor (equal vs different)", "=B40/(1-B40)/(F1/(1-F1))"),
            ("Prior odds of equality", "=F1/(1-F1)"),
        ),
        [{"B8:F12": "=IF($A8=B$7,$F$1/5,(1-$F$1)/25)"}, {"C9": 0.025}, {"B41": "=B40/(1-B40)*3"}],
    ),
    "extra scaling": (
        USUAL
        | {
            "J14": "Scaled likelihood",
            "K15:O15": FIFTHS,
            "J16:J20": FIFTHS,
            "K16:O20": "=B16/MAX($B$16:$F$20)",
            "B24:F28": "=B8*K16",
            "J30": "Posterior (%)",
            "K31:O31": FIFTHS,
            "J32:J36": FIFTHS,
            "K32:O36": "=100*B32",
        }
        | ANSWER,
        [{"L18": 0.5}, {"M33": 5}, {"B16:F20": "=$A16^$B$2*(1-$A16)^$B$3*B$15^$C$2*(1-B$15)^$C$4"}],
    ),
    "two priors": (
        column_table()
        | {
            "G5:I5": ["Sceptical prior", "Product", "Posterior (sceptical)"],
            "G6:G16": [0, 0.02, 0.05, 0.1, 0.18, 0.3, 0.18, 0.1, 0.05, 0.02, 0],
            "H6:H16": "=G6*C6",
            "I6:I16": "=H6/SUM(H$6:H$16)",
        }
        | listed(
            "A",
            "B",
            40,
            ("Mean, flat prior", "=SUMPRODUCT(A6:A16,E6:E16)"),
            ("Mean, sceptical prior", "=SUMPRODUCT(A6:A16,I6:I16)"),
        ),
        [{"H6:H16": "=B6*C6"}, {"I6:I16": "=H6/D$17"}, {"B41": "=SUMPRODUCT(A6:A16,G6:G16)"}],
    ),
    "counts from a list": (
        column_table()
        | {"L1": "Toss", "L2:L13": list("HTHHTHTHHTHT"), "B1": '=COUNTIF(L2:L13,"H")', "B2": "=COUNTA(L2:L13)"},
        [{"B1": '=COUNTIF(L2:L10,"H")'}],
    ),
    "one toss at a time": (
        {
            "A1:F1": ["p", "Prior", "Likelihood (H)", "Posterior", "Likelihood (T)", "Posterior 2"],
            "A2:A10": TENTHS,
            "B2:B10": "=1/9",
            "C2:C10": "=A2",
            "D2:D10": "=B2*C2/SUMPRODUCT(B$2:B$10,C$2:C$10)",
            "E2:E10": "=1-A2",
            "F2:F10": "=D2*E2/SUMPRODUCT(D$2:D$10,E$2:E$10)",
        },
        [{"F5": 0.3}],
    ),
    "a curve beside the grid": (
        column_table()
        | listed(
            "A",
            "B",
            40,
            ("alpha", "=B1+1"),
            ("beta", "=B2-B1+1"),
            ("Exact mean", "=B40/(B40+B41)"),
            ("Exact P(θ > 0.5)", "=1-BETADIST(0.5,B40,B41)"),
            ("2.5%", "=BETAINV(0.025,B40,B41)"),
            ("97.5%", "=BETAINV(0.975,B40,B41)"),
        )
        | {"G5": "Beta density", "G6:G16": "=_xlfn.BETA.DIST(A6,$B$40,$B$41,FALSE)"},
        [
            {"B41": "=B2+1"},
            {"B40": "=B1"},
            {"B43": "=BETADIST(0.5,B40,B41)"},
            {"B44": "=BETAINV(0.05,B40,B41)"},
            {"B45": "=BETAINV(0.975,B41,B40)"},
        ],
    ),
    "a bad outcome": (
        grids(("Aspirin", "Placebo"), "Aspirin \\ Placebo", ("Deaths", "Patients", "Survivors"))
        | listed(
            "A",
            "B",
            40,
            ("P(aspirin has lower mortality)", f"=SUMPRODUCT(({T}<{C})*{BODY})"),
            ("P(aspirin is better)", f"=SUMPRODUCT(({T}<{C})*{BODY})"),
        ),
        [{"B40": f"=SUMPRODUCT(({T}>{C})*{BODY})"}],
    ),
    "stacked studies": (
        column_table()
        | listed("A", "B", 19, ("Mean", "=SUMPRODUCT(A6:A16,E6:E16)"))
        | {
            "A21": "Second coin",
            "A22:B23": ["Heads", 2, "Tosses", 9],
            "A25:E25": ["θ", "Prior", "Likelihood", "Product", "Posterior"],
            "A26:A36": WHOLE,
            "B26:B36": "=1/11",
            "C26:C36": "=BINOMDIST($B$22,$B$23,A26,FALSE)",
            "D26:D36": "=B26*C26",
            "D37": "=SUM(D26:D36)",
            "E26:E36": "=D26/D$37",
            "A39": "Mean",
            "B39": "=SUMPRODUCT(A26:A36,E26:E36)",
        },
        [
            {"C26:C36": "=BINOMDIST($B$1,$B$2,A26,FALSE)"},
            {"E26:E36": "=D26/D$17"},
            {"B39": "=SUMPRODUCT(A6:A16,E6:E16)"},
            {"C26:C36": "=BINOMDIST($B$22,$B$2,A26,FALSE)"},
        ],
    ),
    "a two-by-two table": (
        NO_COUNTS
        | {
            "B1:D1": ["Yes", "No", "Total"],
            "A2:C3": ["Vaccine", 13, 7, "Control", 6, 12],
            "A4": "Total",
            "D2:D4": "=B2+C2",
            "B4:C4": "=B2+B3",
            "A7": "pV \\ pC",
            "A15": "pV \\ pC",
            "A23": "pV \\ pC",
            "A31": "pV \\ pC",
            "B16:F20": "=$A16^$B$2*(1-$A16)^$C$2*B$15^$B$3*(1-B$15)^$C$3",
        }
        | listed("A", "B", 40, ("P(pV > pC)", f"=SUMPRODUCT(({T}>{C})*{BODY})")),
        [
            {"B16:F20": "=$A16^$B$2*(1-$A16)^$B$3*B$15^$C$2*(1-B$15)^$C$3"},
            {"B16:F20": "=$A16^$B$2*(1-$A16)^$D$2*B$15^$B$3*(1-B$15)^$D$3"},
        ],
    ),
    "one proportion, printed": (
        {
            "A1": "7 successes in 12 trials",
            "A3:E3": ["p", "Prior", "Likelihood", "Product", "Posterior"],
            "A4:A8": FIFTHS,
            "B4:B8": 0.2,
            "C4:C8": [0.0, 0.0291, 0.1934, 0.1585, 0.0038],
            "D4:D8": [0.0, 0.0058, 0.0387, 0.0317, 0.0008],
            "E4:E8": [0.0, 0.076, 0.503, 0.412, 0.010],
            "A9": "Total",
            "B9": 1,
            "D9": 0.077,
            "E9": 1.0,
            "A11": "P(p>0.5)",
            "B11": 0.422,
        },
        [{"E6": 0.53}, {"B11": 0.925}],
    ),
    "the prior to the left of its axis": (
        {
            "A1:B2": ["Successes", 4, "Failures", 9],
            "A4:E4": ["Prior", "Model p", "Likelihood", "Product", "Posterior"],
            "A5:A9": [0.4, 0.3, 0.15, 0.1, 0.05],
            "B5:B9": FIFTHS,
            "C5:C9": "=B5^$B$1*(1-B5)^$B$2",
            "D5:D9": "=A5*C5",
            "E5:E9": "=D5/SUM($D$5:$D$9)",
        },
        [{"D7": "=A7*C6"}],
    ),
    "two studies that share a prior": (
        USUAL
        | ANSWER
        | {
            "K1:L1": ["Treatment", "Control"],
            "J2:J4": ["Successes", "Trials", "Failures"],
            "K2:L3": [5, 9, 14, 15],
            "K4:L4": "=K3-K2",
            "J14": "Likelihood",
            "J22": "Product",
            "J30": "Posterior",
            "K15:O15": FIFTHS,
            "J16:J20": FIFTHS,
            "K23:O23": FIFTHS,
            "J24:J28": FIFTHS,
            "K31:O31": FIFTHS,
            "J32:J36": FIFTHS,
            "K16:O20": "=$J16^$K$2*(1-$J16)^$K$4*K$15^$L$2*(1-K$15)^$L$4",
            "K24:O28": "=B8*K16",
            "K32:O36": "=K24/SUM($K$24:$O$28)",
            "J40": "P(treatment > control)",
            "K40": "=SUMPRODUCT((J32:J36>K31:O31)*K32:O36)",
        },
        [
            {"K40": f"=SUMPRODUCT(({T}>{C})*{BODY})"},
            {"K16:O20": "=$J16^$B$2*(1-$J16)^$K$4*K$15^$L$2*(1-K$15)^$L$4"},
            {"K32:O36": "=K24/$H$28"},
        ],
    ),
    "a beta prior on the grid": (
        column_table()
        | {"G1:H2": ["a", 3, "b", 2], "B6:B16": "=_xlfn.BETA.DIST(A6,$H$1,$H$2,FALSE)"}
        | listed(
            "A",
            "B",
            40,
            ("Posterior mean", "=SUMPRODUCT(A6:A16,E6:E16)"),
            ("Exact posterior mean", "=(H1+B1)/(H1+H2+B2)"),
            ("95% interval, lower", "=BETAINV(0.025,H1+B1,H2+B2-B1)"),
        ),
        [{"B42": "=BETAINV(0.025,1+B1,1+B2-B1)"}, {"B42": "=BETAINV(0.025,H1+B1,H2+B2)"}],
    ),
    "a row for each pair": (
        {
            "A1:C3": ["", "Cured", "n", "Drug", 9, 12, "Placebo", 4, 12],
            "A5:I5": [
                "Model",
                "pDrug",
                "pPlacebo",
                "Prior",
                "Likelihood",
                "Product",
                "Posterior",
                "d",
                "d × posterior",
            ],
            "A6:A30": list(range(1, 26)),
            "B6:C30": [v for p in PAIRS for v in p],
            "D6:D30": "=1/25",
            "E6:E30": "=B6^$B$2*(1-B6)^($C$2-$B$2)*C6^$B$3*(1-C6)^($C$3-$B$3)",
            "F6:F30": "=D6*E6",
            "F31": "=SUM(F6:F30)",
            "G31": "=SUM(G6:G30)",
            "G6:G30": "=F6/$F$31",
            "H6:H30": "=ROUND(B6-C6,2)",
            "I6:I30": "=H6*G6",
            "I31": "=SUM(I6:I30)",
            "K5:M5": ["d", "P(d)", "Cum"],
            "K6:K14": [i / 5 for i in range(-4, 5)],
            "L6:L14": "=SUMIF($H$6:$H$30,K6,$G$6:$G$30)",
            "M6:M14": "=SUM(L$6:L6)",
        }
        | listed(
            "A",
            "B",
            40,
            ("P(drug better)", '=SUMIF(H6:H30,">0",G6:G30)'),
            ("Mean d", "=I31"),
            ("Lower 95%", '=INDEX(K6:K14,COUNTIF(M6:M14,"<0.025")+1)'),
            ("Upper 95%", "=_xlfn.XLOOKUP(0.975,M6:M14,K6:K14,,1)"),
        ),
        [
            {"H6:H30": "=ROUND(C6-B6,2)"},
            {"B40": '=SUMIF(H6:H30,">=0",G6:G30)'},
            {"C12": 0.4},
            {"C12": 0.1},
            {"E6:E30": "=C6^$B$2*(1-C6)^($C$2-$B$2)*B6^$B$3*(1-B6)^($C$3-$B$3)"},
            {"B40": '=SUMIF(H6:H30,">0",F6:F30)'},
        ],
    ),
    "beliefs and a running total": (
        column_table()
        | {
            "A1:A2 ": ["Defective", "Items inspected"],
            "B5:F5": ["Initial belief", "Chance of data", "Weight", "Revised belief", "Running total"],
            "F6:F16": "=SUM(E$6:E6)",
        }
        | listed("H", "I", 6, ("95% CrI low", '=INDEX(A6:A16,COUNTIF(F6:F16,"<0.025")+1)')),
        [
            {"C6:C16": "=BINOMDIST(5,12,A6,FALSE)"},
            {"D6:D16": "=B6+C6"},
            {"F11": "=E11"},
            {"I6": '=INDEX(A6:A16,COUNTIF(F6:F16,"<0.25")+1)'},
        ],
    ),
    "one beta curve beside its table": (
        column_table()
        | listed("H", "I", 1, ("alpha", "=B1+1"), ("beta", "=B2-B1+1"), ("P(p > 0.5)", "=1-BETADIST(0.5,I1,I2)")),
        [{"I2": "=B2+1"}],
    ),
    "two weeks under headings": (
        column_table()
        | {
            "B4": "Week 1",
            "F4": "Week 2",
            "F1:F2": ["Heads", "Tosses"],
            "G1:G2": [3, 11],
            "F5:I5": ["Prior", "Likelihood", "Product", "Posterior"],
            "F6:F16": "=E6",
            "G6:G16": "=BINOMDIST($G$1,$G$2,A6,FALSE)",
            "H6:H16": "=F6*G6",
            "I6:I16": "=H6/SUM(H$6:H$16)",
        }
        | listed(
            "A",
            "B",
            20,
            ("Mean after week 1", "=SUMPRODUCT(A6:A16,E6:E16)"),
            ("Mean after week 2", "=SUMPRODUCT(A6:A16,I6:I16)"),
        ),
        [{"B21": "=SUMPRODUCT(A6:A16,E6:E16)"}],
    ),
    "titles that name two slices": (
        USUAL | {"A6": "Joint prior", "A14": "Joint likelihood", "A22": "prior * L"} | ANSWER,
        [{"B24:F28": "=$B$8*$B16"}],
    ),
    "a control named by a negative": (
        grids(("Vaccine", "No vaccine"), "Vaccine \\ No vaccine")
        | listed("A", "B", 40, ("Chance that the vaccine raises the rate", f"=SUMPRODUCT(({T}>{C})*{BODY})")),
        [{"C4": "=B3-C2"}],
    ),
    "a numbered list of tosses": (
        column_table()
        | {"A1:A2 ": ["Heads", "Tails"], "B1:B2": ['=COUNTIF(M2:M10,"H")', '=COUNTIF(M2:M10,"T")']}
        | {"C6:C16": "=BINOMDIST($B$1,$B$1+$B$2,A6,FALSE)", "L1:L10": ["Toss", *range(1, 10)]}
        | {"M1:M10": ["Side", *"HTHHHTHTH"]},
        [{"B1": '=COUNTIFS(M2:M9,"H",L2:L9,">0")'}],
    ),
    "two places in turn": (
        column_table()
        | {"F1:F2": ["Heads", "Tosses"], "G1:G2": [3, 11], "F6:F16": "=E6", "H6:H16": "=F6*G6"}
        | {"E5:I5": ["Leeds posterior", "Prior", "Likelihood", "Product", "York posterior"]}
        | {"G6:G16": "=BINOMDIST($G$1,$G$2,A6,FALSE)", "I6:I16": "=H6/SUM(H$6:H$16)"}
        | listed(
            "A",
            "B",
            20,
            ("Chance of a majority after York", '=SUMIF(A6:A16,">0.5",I6:I16)'),
            ("Most likely share after Leeds", "=INDEX(A6:A16,MATCH(MAX(E6:E16),E6:E16,0))"),
        ),
        [{"B20": '=SUMIF(A6:A16,">0.5",E6:E16)'}],
    ),
    "counts that mirror each other": (
        NO_COUNTS
        | {"B1:C1": ["Treatment", "Control"], "A2:C3": ["Diseased", 4, 8, "Healthy", 8, 4]}
        | {"B16:F20": "=$A16^$B$2*(1-$A16)^$B$3*B$15^$C$2*(1-B$15)^$C$3"}
        | listed("A", "B", 40, ("P(rate is lower with treatment)", f"=SUMPRODUCT(({T}<{C})*{BODY})")),
        [{"B40": f"=SUMPRODUCT(({T}>{C})*{BODY})"}],
    ),
    "counts in a title": (
        column_table() | {"A1:B2": ["7 hits in 12 trials", None, None, None], "C6:C16": "=BINOMDIST(7,12,A6,FALSE)"},
        [{"C6:C16": "=BINOMDIST(7,12,A6,TRUE)"}, {"C6:C16": "=BINOMDIST(6,12,A6,FALSE)"}],
    ),
    "a reduction, and a product called p*l": (
        USUAL
        | {"A22": "p*l"}
        | listed("A", "B", 40, ("Absolute risk reduction (mean)", f"=SUMPRODUCT(({C}-{T})*{BODY})")),
        [{"B40": f"=SUMPRODUCT(({T}-{C})*{BODY})"}],
    ),
    "rows of which one is negated": (
        NO_COUNTS
        | dict.fromkeys(("A7", "A15", "A23", "A31"))
        | {"A1:C3": [None, "stayed", "left", "Call", 18, 7, "No call", 12, 9]}
        | {"B16:F20": "=$A16^$B$2*(1-$A16)^$C$2*B$15^$B$3*(1-B$15)^$C$3"},
        [{"B24:F28": "=B8+B16"}],
    ),
    "logs, and a beta percentile": (
        column_table()
        | {"C5": "Log likelihood", "A6:A16": [0.05, *TENTHS, 0.95], "B17:E17": [None, None, "=SUM(D6:D16)", None]}
        | {"C6:C16": "=$B$1*LN(A6)+($B$2-$B$1)*LN(1-A6)", "D6:D16": "=B6*EXP(C6)"}
        | listed("H", "I", 1, ("Beta 5th percentile", "=BETAINV(0.05,B1+1,B2-B1+1)")),
        [{"C6:C16": "=$B$1*LOG(A6)+($B$2-$B$1)*LOG(1-A6)"}],
    ),
    "inputs in a column beside a short table": (
        {"A1:B4": ["Responders", 6, "Non-responders", 9, "Prior a", 2, "Prior b", 3], "D2:D6": FIFTHS}
        | {"D1:H1": ["p", "Prior", "Likelihood", "Posterior", "Beta posterior density"]}
        | {"E2:E6": "=D2^($B$3-1)*(1-D2)^($B$4-1)", "F2:F6": "=D2^$B$1*(1-D2)^$B$2"}
        | {"G2:G6": "=E2*F2/SUMPRODUCT($E$2:$E$6,$F$2:$F$6)", "H2:H6": "=_xlfn.BETA.DIST(D2,$B$1+$B$3,$B$2+$B$4,FALSE)"}
        | {"A7:B7": ["Beta posterior mean", "=(B1+B3)/SUM(B1:B4)"]},
        [{"F2:F6": "=D2^$B$2*(1-D2)^$B$1"}],
    ),
    "two lists above their joint table": (
        {"A1:C3": [None, "Yes", "No", "Urban", 12, 6, "Rural", 7, 10], "A6:A10": FIFTHS, "B6:B10": "=1/5"}
        | {"A5:F5": ["p", "Prior", "Urban product", "Urban posterior", "Rural product", "Rural posterior"]}
        | {"C6:C10": "=B6*A6^$B$2*(1-A6)^$C$2", "D6:D10": "=C6/SUM(C$6:C$10)"}
        | {"E6:E10": "=B6*A6^$B$3*(1-A6)^$C$3", "F6:F10": "=E6/SUM(E$6:E$10)"}
        | {"A12:F12": ["Joint posterior", *FIFTHS], "A13:A17": FIFTHS}
        | {"B13:F17": "=$D6*LOOKUP(B$12,$A$6:$A$10,$F$6:$F$10)"},
        [{"F8": 0.4}],
    ),
}
