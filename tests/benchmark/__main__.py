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
from measure import Cost, call, command, earlier_command, first_call, python

import fourslices as fs
from fourslices.files.spreadsheet import read_spreadsheet
from fourslices.output.summary import COUNTS

sys.path.append(str(Path(__file__).parents[1]))
from support.by_hand import ByHand
from support.figures import result
from support.programs import libreoffice
from support.students import fill_in

DATA = ("23/41", "11/37")
OPTIONS = ("--treatment", DATA[0], "--control", DATA[1])
EARLIER = "the release named by EARLIER"


def report(work, ours, peer_name="", peer=None):
    beside = f"{peer_name} | {peer.seconds:.3g} | {peer.seconds / ours.seconds:.1f}×" if peer else " | | "
    print(
        f"| {work} | {ours.seconds:.3g} | {f'{ours.megabytes:.0f}' if ours.megabytes else ''} | {beside} |", flush=True
    )


def build(points, path="ours.xlsx"):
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
    report(
        "`build`, your own counts", command("build", *OPTIONS, repeats=10), "importing numpy, openpyxl, pandas", imports
    )
    rates = ("--treatment-rate", "2.4%", "--control-rate", "2%")
    report(
        "`plan`, with its workbook", command("plan", *rates, "-o", "plan.xlsx", repeats=10), "the same import", imports
    )
    cells = cells_of(build(301))
    rows = {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook("ours.xlsx", read_only=True)}
    modules = ["fourslices.api.analysis", "fourslices.output.workbook.write", "scipy.special"]
    runs = [
        (
            first_call(peers.our_workbook, *DATA, 301, "first.xlsx", imports=modules),
            first_call(peers.xlsxwriter_cells, cells, "peer.xlsx", imports=["xlsxwriter"]),
            first_call(peers.wolfxl_rows, rows, "peer.xlsx", imports=["wolfxl"]),
        )
        for _ in range(5)
    ]
    ours, xlsxwriter, wolfxl = map(min, zip(*runs, strict=True))
    report("`to_excel`, 301 points", ours, "XlsxWriter, same formulas and values", xlsxwriter)
    report("the same", ours, "wolfxl, no values or styles", wolfxl)


def in_libreoffice(path):
    """Seconds to open it, and to follow a retyped count. LibreOffice's bindings belong to the system's Python."""
    script = Path(__file__).with_name("retype_in_libreoffice.py")
    run = subprocess.run(
        ["/usr/bin/python3", script, path.resolve(), "treatment_successes"], capture_output=True, text=True, check=True
    )
    return [float(seconds) for seconds in run.stdout.split()]


def recalculation():
    for work, (treatment, control) in {"usual counts": DATA, "rare events": ("3/30000", "1/30000")}.items():
        options = ("build", "--treatment", treatment, "--control", control, "-o")
        command(*options, "ours.xlsx", repeats=1)
        ours, built = Cost(in_libreoffice(Path("ours.xlsx"))[1]), earlier_command(*options, "earlier.xlsx", repeats=1)
        earlier = built and Cost(in_libreoffice(Path("earlier.xlsx"))[1])
        report(f"LibreOffice follows a retyped count, {work}", ours, EARLIER, earlier)


def auditing():
    def peer(path):
        peers.compare_with_openpyxl(path, libreoffice([path], Path("out").resolve())[0])

    name = "LibreOffice, then openpyxl"
    path = build(None)
    report("`audit`, a workbook of ours", command("audit", path), name, call(peer, path))
    hand = ByHand(2027, grids=[(0, 0.01, 101)])
    path = libreoffice([hand.live(Path("hand.xlsx"))], Path("saved").resolve())[0]
    counts = ("--treatment", "{}/{}".format(*hand.treatment), "--control", "{}/{}".format(*hand.control))
    report("`audit`, 101 by 101 built by hand", command("audit", path, *counts), name, call(peer, path))


def teaching():
    printing = call(libreoffice, [build(None)], Path("out").resolve(), "en-US", "pdf")
    report("`handout`", command("handout", *OPTIONS), "LibreOffice prints the workbook", printing)
    Path("class.csv").write_text("name\n" + "".join(f"Student {number}\n" for number in range(200)))
    report("`exercise`, class of 200", command("exercise", *OPTIONS, "--roster", "class.csv", "-o", "class", repeats=1))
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
    # The first run imports SciPy's parts, which must not be scaled up.
    loop = Cost(20 * call(lambda: [peers.quad_and_brentq(*row) for row in sample], repeats=2).seconds)
    name = "quad and brentq (500 rows, × 20)"
    report("`analyse_many`, 10,000 rows", call(fs.analyse_many, frame, repeats=2), name, loop)
    comparisons(1000)
    ours = command("batch", "1000.csv", repeats=1)
    books = [cells_of(f"output/1000/line {line}.xlsx") for line in range(2, 22)]
    loop = Cost(50 * call(lambda: [peers.xlsxwriter_cells(each, "peer.xlsx") for each in books], repeats=1).seconds)
    report("`batch`, 1,000 workbooks", ours, "XlsxWriter loop (20 files, × 50)", loop)


def reading():
    rows = 2_000_000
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
    ours = command(*(options := ("show", "--data", "visits.csv", "--json")))
    report("`show --data`, the same", ours, "that, as a script", script)
    report("the same", ours, EARLIER, earlier_command(*options, repeats=3))


if __name__ == "__main__":
    sections = {part.__name__: part for part in (writing, recalculation, auditing, teaching, batches, reading)}
    print("| Work | Seconds | Peak MB | Peer | Its seconds | Ratio |\n|---|--:|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name in sys.argv[1:] or sections:
            sections[name]()
