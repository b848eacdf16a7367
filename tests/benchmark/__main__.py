"""Time each feature beside its peer, in one run: python tests/benchmark [PART...]"""

import contextlib
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import peers
from measure import Cost, call, command, earlier_command, python

import fourslices as fs
from fourslices.files.spreadsheet import read_spreadsheet
from fourslices.model.assemble import model_of
from fourslices.output.summary import COUNTS

sys.path.append(str(Path(__file__).parents[1]))
from support.by_hand import ByHand
from support.figures import result
from support.programs import libreoffice
from support.students import fill_in

DATA = ("23/41", "11/37")
OPTIONS = ("--treatment", DATA[0], "--control", DATA[1])
EARLIER = "version 0.1.0"
TWO = {"treatment": "230/410", "control": "201/370"}
PARTS = {
    "one proportion, 150,000 trials": {"counts": "1037/150000"},
    "lists of 40 models": TWO | {"grid": ",".join(f"{0.4 + at**1.1 / 200:.4f}" for at in range(40))},
    "an update": TWO | {"prior_from": "topic21", "points": 41},
    "200 looks": TWO | {"look": [f"{at}/{at + at // 2},{at}/{at + at // 2}" for at in range(1, 201)]},
    "the next 1,000": TWO | {"next": 1000},
    "a planned size": TWO | {"planned": 2_000_000},
    "a prior on the effect": TWO | {"effect_prior": "0,0.35"},
    "ten groups": {"group": [f"G{at}={50 * 3**at + at}/{1000 * 3**at}" for at in range(10)]},
}


def report(work, ours, peer_name="", peer=None):
    beside = f"{peer_name} | {peer.seconds:.3g} | {peer.seconds / ours.seconds:.1f}×" if peer else " | | "
    print(
        f"| {work} | {ours.seconds:.3g} | {f'{ours.megabytes:.0f}' if ours.megabytes else ''} | {beside} |", flush=True
    )


def build(points, path="ours.xlsx"):
    """From nothing: the cached model, and with it the layout and styles, are dropped first."""
    model_of.cache_clear()
    return result(*DATA, points=points).to_excel(path, force=True)


def cells_of(path):
    sheets = read_spreadsheet(Path(path)).sheets
    return {
        name: [
            (r, c, cell.value, cell.formula and f"={cell.formula}")
            for r, row in rows.items()
            for c, cell in row.items()
        ]
        for name, rows in sheets.items()
    }


def writing():
    imports = python("-c", "import numpy, openpyxl, pandas", repeats=10)
    report("`--help`", command("--help", repeats=10), "importing numpy, openpyxl, pandas", imports)
    report("`build`, default", command("build", repeats=10), "the same import", imports)
    report(
        "the same", command("build", repeats=10), EARLIER, earlier_command("build", "-o", "earlier.xlsx", repeats=10)
    )
    report("`build --plain`", command("build", "--plain"))
    report("`show`", command("show", *OPTIONS))
    report("`analyse` and its summary", call(lambda: result(*DATA).summary))
    ours, cells = call(build, 301, repeats=5), cells_of("ours.xlsx")
    report(
        "`to_excel`, 301 points",
        ours,
        "XlsxWriter, same formulas and values",
        call(peers.xlsxwriter_cells, cells, "peer.xlsx", repeats=2),
    )
    rows = {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook("ours.xlsx", read_only=True)}
    name, fastest = "wolfxl, no values or styles", call(peers.wolfxl_rows, rows, "peer.xlsx", repeats=5)
    report("the same", ours, name, fastest)
    again = call(lambda: result("24/41", DATA[1], points=301).to_excel("ours.xlsx"), repeats=5)
    report("the same, after another of that size", again, name, fastest)
    report(
        "`build`, 301 points",
        command("build", *OPTIONS, "--points", 301),
        "XlsxWriter script, slices only",
        python(peers.__file__, 301, "peer.xlsx", repeats=2),
    )
    report("`build`, 501 points", command("build", *OPTIONS, "--points", 501))


def in_libreoffice(path, count="treatment_successes"):
    """Seconds to open it, and to follow a retyped count. LibreOffice's bindings belong to the system's Python."""
    script = Path(__file__).with_name("retype_in_libreoffice.py")
    run = subprocess.run(
        ["/usr/bin/python3", script, path.resolve(), count], capture_output=True, text=True, check=True
    )
    return [float(seconds) for seconds in run.stdout.split()]


def recalculation():
    for points in (11, 101, 501):
        opening, retyping = in_libreoffice(build(points))
        if points == 11:
            report("LibreOffice opens and recalculates the default, beyond an empty file", Cost(opening))
        built = earlier_command("build", *OPTIONS, "--points", points, "-o", "earlier.xlsx", repeats=1)
        earlier = built and Cost(in_libreoffice(Path("earlier.xlsx"))[1])
        report(f"LibreOffice follows a retyped count, {points} points", Cost(retyping), EARLIER, earlier)


def parts():
    for name, options in PARTS.items():
        words = [f"--{key.replace('_', '-')}={each}" for key, value in options.items() for each in np.atleast_1d(value)]
        report(f"`build`, {name}", command("build", *words, "-o", "part.xlsx"))
        report("the same from Python, every result", call(lambda options=options: fs.analyse(**options).to_dict()))
        count = (
            "group_successes" if "group" in options else "successes" if "counts" in options else "treatment_successes"
        )
        report("the same in LibreOffice, a retyped count", Cost(in_libreoffice(Path("part.xlsx"), count)[1]))


def auditing():
    def peer(path):
        peers.compare_with_openpyxl(path, libreoffice([path], Path("out").resolve())[0])

    name = "LibreOffice, then openpyxl"
    for points in (11, 101):
        path = build(points)
        other = call(peer, path)
        report(f"`audit`, {points} points", command("audit", path), name, other)
        report(f"`fs.audit`, {points} points", call(fs.audit, path), name, other)
    report("`audit`, 501 points", command("audit", build(501), repeats=1))
    path = ByHand(2027).live(Path("hand.xlsx"))
    report("`audit`, built by hand", command("audit", path), name, call(peer, path))


def teaching():
    for points in (11, 101):
        printing = call(libreoffice, [build(points)], Path("out").resolve(), "en-US", "pdf")
        report(
            f"`handout`, {points} points",
            command("handout", *OPTIONS, "--points", points),
            "LibreOffice prints the workbook",
            printing,
        )
    report("`to_handout`", call(lambda: result(*DATA).to_handout("a.pdf"), repeats=1))
    Path("class.csv").write_text("name\n" + "".join(f"Student {number}\n" for number in range(200)))
    report("`handout` for Word", command("handout", *OPTIONS, "-o", "a.docx"))
    writing = ("exercise", *OPTIONS, "--roster", "class.csv", "-o")
    report(
        "`exercise`, class of 200",
        command(*writing, "class", repeats=1),
        EARLIER,
        earlier_command(*writing, "earlier", repeats=1),
    )
    for number in range(200):
        fill_in(Path("class"), number, Path("back", f"{number}.xlsx"), "no prior" if number % 2 else None)
    report("`mark`, class of 200", command("mark", "class", "back", repeats=1))


def comparisons(rows):
    chance = np.random.default_rng(rows)
    trials = (10 ** (chance.uniform(1.3, 5, (rows, 1)) + chance.uniform(-0.2, 0.2, (rows, 2)))).astype(int)
    successes = chance.binomial(trials, chance.uniform(0.02, 0.6, (rows, 1)))
    frame = pd.DataFrame(np.stack([successes, trials], axis=2).reshape(rows, 4), columns=COUNTS)
    frame.to_csv(f"{rows}.csv", index=False)
    return frame


def batches():
    frame = comparisons(10_000)
    sample = frame.head(500).to_numpy().tolist()
    loop = Cost(20 * call(lambda: [peers.quad_and_brentq(*row) for row in sample], repeats=1).seconds)
    name = "quad and brentq (500 rows, × 20)"
    report("`analyse_many`, 10,000 rows", call(fs.analyse_many, frame, repeats=2), name, loop)
    report(
        "`batch --summary-only`, 10,000 rows", command("batch", "10000.csv", "--summary-only", repeats=1), name, loop
    )
    for rows in (100, 1000):
        comparisons(rows)
        ours = command("batch", f"{rows}.csv", repeats=1)
        books = [cells_of(f"output/{rows}/line {line}.xlsx") for line in range(2, 52)]
        loop = Cost(
            rows
            / 50
            * call(lambda books=books: [peers.xlsxwriter_cells(each, "peer.xlsx") for each in books], repeats=1).seconds
        )
        report(f"`batch`, {rows:,} workbooks", ours, f"XlsxWriter loop (50 files, × {rows // 50})", loop)


def reading():
    for rows in (20_000, 2_000_000):
        chance = np.random.default_rng(rows)
        columns = {
            "visitor_id": chance.permutation(rows),
            "variant": chance.choice(["control", "new"], rows),
            "converted": chance.random(rows) < 0.1,
            "age": chance.integers(18, 90, rows),
            "country": chance.choice(["France", "Ghana", "Japan", "Peru"], rows),
            "device": chance.choice(["phone", "tablet", "desktop"], rows),
            "seconds": chance.exponential(60, rows).round(2),
            "date": chance.choice(pd.date_range("2026-01-01", periods=90).astype(str), rows),
        }
        pd.DataFrame(columns).to_csv("visits.csv", index=False)
        name = "read_csv, duplicated, groupby"
        script = python("-c", f"import runpy; runpy.run_path({peers.__file__!r})['count_visits']('visits.csv')")
        report(
            f"`read_data`, {rows:,} rows of 8 columns",
            call(fs.read_data, "visits.csv"),
            name,
            call(peers.count_visits, "visits.csv"),
        )
        report(
            "`show --data`, the same", command("show", "--data", "visits.csv", "--json"), "that, as a script", script
        )


if __name__ == "__main__":
    sections = {part.__name__: part for part in (writing, recalculation, parts, auditing, teaching, batches, reading)}
    print("| Work | Seconds | Peak MB | Peer | Its seconds | Ratio |\n|---|--:|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name in sys.argv[1:] or sections:
            sections[name]()
