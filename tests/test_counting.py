"""True counts, written in every shape, come back right: at once, or after answering one refusal."""

import csv
import io
import random
import subprocess
import sys
from dataclasses import dataclass, field
from itertools import product

import pytest

import fourslices as fs
from fourslices.data import delimited
from fourslices.data.asking import UnsettledError
from fourslices.data.formats import only_table, open_tables

GROUP_HEADERS = ["group", "Arm", "variant", "drug", "Gruppe", "allocation"]
OUTCOME_HEADERS = ["outcome", "converted", "died", "cured", "y", "Ergebnis"]
SIZE_HEADERS = ["Freq", "count", "n", "Count of ID", "user_id", "n_users", "Anzahl", "wt", "age"]
WORDS = [("1", "0"), ("yes", "no"), ("TRUE", "FALSE"), ("better", "worse")]
ORDINARY = {
    "age": lambda chance: chance.randint(18, 90),
    "site_id": lambda chance: chance.randint(1, 4),
    "sex": lambda chance: chance.choice("MF"),
    "date": lambda chance: f"2026-03-{chance.randint(10, 28)}",
    "notes": lambda chance: chance.choice(["", "", 'said "no", twice', "a; b"]),
}
RIVALS = {"female": lambda chance: chance.randint(0, 1), "smoker": lambda chance: chance.choice(["yes", "no"])}


@dataclass
class Written:
    rows: list
    truths: dict = field(default_factory=dict)
    """The options that the file's owner knows to be true of it."""
    is_plain: bool = False


def parts(chance, total, number):
    cuts = sorted(chance.randint(0, total) for _ in range(number - 1))
    return [high - low for low, high in zip([0, *cuts], [*cuts, total], strict=True)]


def subjects(chance, counts, group):
    outcome, (win, loss) = chance.choice(OUTCOME_HEADERS), chance.choice(WORDS)
    extras = {name: make for name, make in ORDINARY.items() if chance.random() < 0.5}
    trouble = chance.choice([None, None, None, "rival", "codes", "repeats"])
    extras |= dict(chance.sample([*RIVALS.items()], 1)) if trouble == "rival" else {}
    people = [(name, win if at < won else loss) for name, (won, size) in counts.items() for at in range(size)]
    people += [(name, "99" if trouble == "codes" else "") for name in counts]
    chance.shuffle(people)
    rows = [
        {"patient_id": f"P{at}", group: name, outcome: value} | {key: make(chance) for key, make in extras.items()}
        for at, (name, value) in enumerate(people)
    ]
    truths = {"outcome_column": outcome, "count_column": "none", "success": win, "missing": "99"}
    if trouble == "repeats":
        rows += chance.sample([row for row in rows if row[outcome]], 3)
        truths["id_column"] = "patient_id"
    return Written(rows, truths, trouble is None and win != "better" and outcome in OUTCOME_HEADERS[:2])


def frequencies(chance, counts, group):
    outcome, size, (win, loss) = chance.choice(OUTCOME_HEADERS), chance.choice(SIZE_HEADERS), chance.choice(WORDS)
    strata = chance.choice([[None], [None], ["Mon", "Tue", "Wed"], [1, 2]])
    header = chance.choice(["day", "site", "wave"])
    rows = [
        {group: name, outcome: value, size: part} | ({header: stratum} if stratum else {})
        for name, (won, trials) in counts.items()
        for value, total in ((win, won), (loss, trials - won))
        for stratum, part in zip(strata, parts(chance, total, len(strata)), strict=True)
    ]
    is_plain = strata == [None] and size in SIZE_HEADERS[:3] and outcome == "outcome" and win != "better"
    truths = {"outcome_column": outcome, "count_column": size, "success": win, "rows": strata[0] and "sum"}
    return Written(rows, truths | {"columns": {"successes": win, "failures": loss}}, is_plain)


def per_group(chance, counts, group):
    known = [("successes", "trials"), ("events", "n"), ("Conversions", "Visitors")]
    part, whole = chance.choice([*known, ("orders", "users"), ("converted", "n")])
    way = chance.choice([None, None, "sum", "last"])
    rows = []
    for name, (won, trials) in counts.items():
        days = 3 if way else 1
        wins, losses = parts(chance, won, days), [1 + each for each in parts(chance, trials - won - days, days)]
        for day in range(days):
            taken = slice(0 if way == "last" else day, day + 1)
            row = {group: name, part: sum(wins[taken]), whole: sum(wins[taken] + losses[taken])}
            rows.append(row | ({"date": f"2026-03-1{day}"} if way else {"is_control": name == "Control"}))
    truths = {"columns": {"successes": part, "trials": whole}, "rows": way}
    return Written(rows, truths, not way and (part, whole) in known)


def two_by_two(chance, counts, group):
    win, loss = chance.choice(WORDS)
    rows = [{"": name, win: won, loss: trials - won, "Total": trials} for name, (won, trials) in counts.items()]
    if is_turned := chance.random() < 0.5:
        rows = [{"": key} | {row[""]: row[key] for row in rows} for key in (win, loss, "Total")]
    truths = {"success": win, "columns": {"successes": win, "trials": "Total"}}
    return Written(rows, truths, win != "better" and not is_turned)


def save(path, rows, chance):
    headers = [*rows[0]] if "" in rows[0] else chance.sample([*rows[0]], len(rows[0]))
    with path.open("w", newline="", encoding=chance.choice(["utf-8", "utf-8-sig", "utf-16"])) as file:
        file.write(chance.choice(["", "", "Results\n\n", "# Exported today\n"]))
        quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC])
        writer = csv.DictWriter(file, headers, delimiter=chance.choice(",;\t|"), quoting=quoting)
        writer.writeheader()
        writer.writerows(rows)
        file.write(chance.choice(["", "", "\nSource: our records\n"]))


def follow(path, truths):
    """The study, and the options that one refusal asked for."""
    try:
        return fs.read_data(path), {}
    except UnsettledError as error:
        given = {key: truths[key] for key in (*error.needed, *error.optional) if truths.get(key)}
        # The other way in, where the question took the rows for subjects.
        if "columns" in truths and "outcome_column" in error.needed:
            given = {key: value for key, value in truths.items() if value}
    try:
        return fs.read_data(path, **given), given
    except fs.InputError as error:
        pytest.fail(f"{error}\n{given}")


def test_every_outcome_is_right_or_leads_to_it(tmp_path):
    for shape, seed in product((subjects, frequencies, per_group, two_by_two), range(60)):
        chance = random.Random(seed)
        sizes = [chance.randint(12, 60 if shape is subjects else 5000) for _ in "tc"]
        counts = {
            name: (chance.randint(1, size - 4), size) for name, size in zip(("New", "Control"), sizes, strict=True)
        }
        group = chance.choice(GROUP_HEADERS)
        written = shape(chance, counts, group)
        save(tmp_path / "d.csv", written.rows, chance)
        known = {
            "group_column": "1" if shape is two_by_two else group,
            "treatment_label": "New",
            "control_label": "Control",
        }
        study, given = follow(tmp_path / "d.csv", written.truths | known)
        assert [(each.successes, each.trials) for each in study.groups.values()] == [*counts.values()], (shape, seed)
        assert not (written.is_plain and group in GROUP_HEADERS[:3] and given), (shape, seed, given)


@pytest.mark.parametrize("seed", range(40))
def test_cells_are_cut_as_the_csv_module_cuts_them(seed, monkeypatch, tmp_path):
    chance = random.Random(seed)
    pieces = ["a", "é", "1234567", " b", '"', ", ", "\n", "長"]
    rows = [["x", "y", "z"]] + [
        [str(at), *("".join(chance.choices(pieces, k=chance.choice([0, 1, 3]))) for _ in "yz")] for at in range(200)
    ]
    text = io.StringIO()
    csv.writer(text, delimiter=";", quoting=chance.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])).writerows(rows)
    monkeypatch.setattr(delimited, "_BLOCK", chance.choice([300, 10_000]))
    (tmp_path / "t.csv").write_text(text.getvalue(), "utf-8", newline="")
    with open_tables(tmp_path / "t.csv", encoding="utf-8", spaces=False) as tables:
        table = only_table(tables)
        table.load(table.columns, notes=False)
    assert [list(row) for row in zip(*(each.cells for each in table.columns), strict=True)] == [
        [cell.strip() for cell in row] for row in rows[1:]
    ]


def test_a_file_of_many_blocks_in_a_fresh_process(tmp_path):
    rows = (f"{at},{'Control' if at % 2 else 'New'},{at % 10 < 3:d},{'x' * 40}" for at in range(150_000))
    (tmp_path / "d.csv").write_text("\n".join(["id,arm,outcome,note", *rows]))
    command = [sys.executable, "-m", "fourslices", "show", "--data", "d.csv", "--json"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert "'New': 30,000 of 75,000" in said and "'Control': 15,000 of 75,000" in said
