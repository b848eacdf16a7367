"""Input that is valid by construction must give the right result. Spoiled, it may give our own clear error instead.

For a long run: pytest --hypothesis-profile long
"""

import contextlib
import io
import random
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.by_hand import FAULTS, ByHand
from support.figures import awkward_counts, study
from support.programs import parts_of, save_parts

import fourslices as fs
from fourslices.data.comparisons import read_comparisons
from fourslices.data.prior_table import read_prior_table
from fourslices.data.reading import Reading
from fourslices.data.roster import read_roster
from fourslices.data.study_file import study_text
from fourslices.model.solve import solve
from fourslices.output.summary import COUNTS
from fourslices.output.theme import load_theme
from fourslices.study import spelling

refusal_allowed = contextlib.suppress(fs.InputError)
fewer = settings(max_examples=settings().max_examples // 10)
seeds = st.integers(0, 10**9)
numberish = st.text("0123456789.,:/%e-+ '٣²", max_size=14) | st.sampled_from(
    ["1e999", "nan", "inf", "9" * 5000, "1e-320"]
)
WORDS = 'group outcome successes trials failures count name id total Control A yes no 0 1 99 0.2 14 1,5 " # é\n'
cells = st.sampled_from(WORDS.split(" ")) | st.just("") | numberish | st.text(max_size=3)
toml_values = st.sampled_from(
    [
        *("1", "-1", "0.5", "nan", "inf", "1e400", "9" * 400, "true", '"x"', '"3/4"', "2020-01-01"),
        *("[]", "[1, 1]", '["a", 1]', "[[1, 2], [3]]", "[[[1]]]", "{a = 1}"),
    ]
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@given(
    st.sampled_from(["level", "threshold", "margin", "prior_equal"]),
    st.integers(5, 99),
    st.sampled_from(["0.{:02}", " .{:02} ", "0,{:02}", "{}%", "{} %", "{}e-2"]),
    st.sampled_from(["treatment", "grid", "level", "threshold", "points", "control_prior", "prior_equal", "draws"]),
    numberish,
)
def test_typed_options(key, hundredths, form, other, junk):
    assert getattr(study(**{key: form.format(hundredths)}), key) == pytest.approx(hundredths / 100)
    with refusal_allowed:
        assert solve(study(**{other: junk})).values.item("checks_failed") == 0


@given(st.integers(0, 10**9), st.sampled_from([",", " ", "'", "\xa0", ""]), st.sampled_from(["", ".0", ".00"]))
def test_a_count_reads_back_however_it_is_grouped(count, separator, ending):
    assert spelling.count("count", f"{count:,}".replace(",", separator) + ending) == count


@fewer
@given(seeds)
def test_any_study_is_written_whole_or_refused(folder, seed):
    chance = random.Random(seed)
    counts = [awkward_counts(chance) for _ in "tc"]
    texts = ["{}/{}".format(*each) for each in counts]
    result = fs.analyse(study(*texts))
    assert result.summary["continuous_treatment_mean"] == pytest.approx((counts[0][0] + 1) / (counts[0][1] + 2))
    assert str(fs.load_study(result.to_excel(folder / "w.xlsx")).control) == texts[1]
    options = {
        f"{role}_prior": (chance.choice([0.01, 0.5, 1, 3, 1e4, 1e8]), chance.choice([0.5, 1, 1, 1e6]))
        for role in ("treatment", "control")
    }
    options |= {
        "grid": chance.choice([None, None, "0:1:0.1", "0.4:0.5:0.01", "0:1:1"]),
        "prior_equal": chance.choice([None, 0.5]),
        "draws": chance.choice([0, 10]),
        "level": chance.choice([0.011, 0.9, 1 - 1e-9]),
    }
    # Each setting is valid, so only the calculation may refuse it.
    chosen = study(*texts, **options)
    with refusal_allowed:
        fs.analyse(chosen).to_excel(written := io.BytesIO())
        assert written.getvalue().startswith(b"PK")


STUDY_KEYS = "title level grid points subset prior_table draws seed lower_is_better format treatment successes prior"


@given(seeds, st.sampled_from([*STUDY_KEYS.split(), "failures", "label"]), toml_values, st.integers(0, 12))
def test_study_files(folder, seed, key, value, line):
    chance = random.Random(seed)
    valid = study(
        "{}/{}".format(*awkward_counts(chance)),
        title=chance.choice(['A "trial"', "É\\n", "a = 1 # b"]),
        level=chance.choice([0.5, 0.975]),
        control_prior=(chance.uniform(1, 9), 2),
    )
    (folder / "s.toml").write_text(study_text(valid), chance.choice(["utf-8", "utf-8-sig"]))
    assert fs.load_study(folder / "s.toml") == valid
    lines = [each for each in study_text(study()).splitlines() if not each.startswith(key)]
    (folder / "s.toml").write_text("\n".join([*lines[:line], f"{key} = {value}", *lines[line:]]))
    with refusal_allowed:
        assert solve(fs.load_study(folder / "s.toml")).values.item("checks_failed") == 0


THEME_KEYS = "font size colours colours.ink styles styles.note styles.note.fill styles.note.scale styles.note.bold"


@given(st.integers(8, 16), st.integers(0, 0xFFFFFF), st.sampled_from(THEME_KEYS.split()), toml_values)
def test_theme_files(folder, size, colour, key, value):
    (folder / "t.toml").write_text(f'size = {size}\ncolours.accent = "#{colour:06x}"')
    theme = load_theme(folder / "t.toml")
    assert (theme.size, theme.colours["accent"]) == (size, f"{colour:06X}")
    (folder / "t.toml").write_text(f"{key} = {value}")
    with refusal_allowed:
        assert load_theme(folder / "t.toml").size >= 8


def read_batch(path):
    return [str(each.study().treatment) for each in read_comparisons(path, {}, Reading()).comparisons]


def read_counts(path, **how):
    return str(fs.read_data(path, **how).treatment)


TABLES = [
    ("arm,events,n|A,2,3|Control,1,4", read_counts, "2/3"),
    ("id,arm,y|1,A,1|2,A,0|3,Control,0|4,A,1|5,Control,1", read_counts, "2/3"),
    (
        "id,day,arm,y|1,1,A,1|1,2,A,0|3,1,Control,0|4,2,A,0",
        lambda path: read_counts(path, id_column="id", look_column="day"),
        "1/2",
    ),
    ("day,arm,events,n|1,A,1,1|2,A,2,3|1,Control,1,4", lambda path: read_counts(path, rows="last"), "2/3"),
    ("arm,outcome,count|A,yes,2|A,no,1|Control,yes,1|Control,no,3", read_counts, "2/3"),
    (",yes,no,total|A,2,1,3|Control,1,3,4|total,3,4,7", read_counts, "2/3"),
    (f"study,{','.join(COUNTS)}|A,2,3,1,4|B,0,1,1,1|Total,2,4,2,5", read_batch, ["2/3", "0/1"]),
    ("study,arm,events,n|S,A,2,3|S,Control,1,4", read_batch, ["2/3"]),
    (",0.2,0.4|0.2,1,2|0.4,3,4", lambda path: read_prior_table(path)["prior_table"], [[3, 4], [1, 2]]),
    ("id,name|1,Al Bo|2,Cy Di", lambda path: [each.name for each in read_roster(path).people], ["Al Bo", "Cy Di"]),
]


@settings(max_examples=settings().max_examples * 2)
@given(
    st.sampled_from(TABLES),
    st.sampled_from(",;\t"),
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 5), st.none() | cells), min_size=1, max_size=8),
    st.binary(max_size=2) | st.just(b""),
)
def test_tables(folder, table, separator, edits, junk):
    text, read, right = table
    path, rows = folder / "t.csv", [line.split(",") for line in text.split("|")]
    path.write_text("\n".join(map(separator.join, rows)))
    assert read(path) == right
    for row, column, cell in edits:
        rows[row % len(rows)][column : column + 1] = [] if cell is None else [cell]
    path.write_bytes("\n".join(map(separator.join, rows)).encode() + junk)
    for _, any_read, _ in TABLES:
        with refusal_allowed:
            assert any_read(path)


def spoil(sheets, chance):
    cells = [cell for sheet in sheets for row in sheet.iter_rows() for cell in row if cell.value is not None]
    for cell in chance.sample(cells, min(len(cells), chance.choice([1, 2, 5, 60]))):
        other = chance.choice(cells).coordinate
        constants = None, "x", 0, 1, -1, 0.5, 1e300, 1e-320, True, "#N/A", "0,5"
        cell.value = chance.choice([*constants, "=1/0", "=(", f"={other}", f"=SUM(A1:{other})", "=Gone!A1"])


@fewer
@given(seeds)
def test_the_slice_finder(folder, seed):
    chance = random.Random(seed)
    right = ByHand(seed)
    audit = fs.audit(right.live(folder / "h.xlsx"))
    assert audit.calculation == "proved" and not audit.faults
    assert set(zip(*[iter(audit.inputs.values())] * 2, strict=True)) == {right.treatment, right.control}
    sheet = ByHand(seed, chance.choice([None, *FAULTS]))
    path = chance.choice([sheet.live, sheet.printed])(folder / "h.xlsx")
    spoil(sheet.workbook, chance)
    sheet.workbook.save(path)
    with refusal_allowed:
        audit = fs.audit(path, **chance.choice([{}, {"treatment": "3/9", "control": "0/4", "prior_equal": 0.5}]))
        assert audit.checked or not audit.passed


@pytest.mark.parametrize("seed", range(6))
def test_spoiled_workbooks_of_ours(folder, chapter8, seed):
    workbook = openpyxl.load_workbook(chapter8)
    spoil(workbook.worksheets[: 1 + 3 * (seed % 3)], random.Random(seed))
    if seed == 5:
        del workbook["Product"]
    workbook.save(folder / "o.xlsx")
    assert fs.audit(folder / "o.xlsx").findings


@fewer
@given(seeds)
def test_damaged_packages(folder, chapter8, seed):
    chance, parts = random.Random(seed), parts_of(chapter8)
    name = chance.choice(["xl/workbook.xml", "xl/worksheets/sheet1.xml", "xl/_rels/workbook.xml.rels"])
    whole = parts[name]
    # A comment between two tags changes nothing.
    at = chance.choice([at for at in range(1, len(whole)) if whole[at - 1 : at + 1] == b"><"])
    parts[name] = whole[:at] + b"<!-- -->" + whole[at:]
    assert str(fs.load_study(Path(save_parts(parts, folder / "d.xlsx"))).treatment) == "14/15"
    at = chance.randrange(len(whole))
    parts[name] = whole[:at] + chance.choice([b"", b"9", b"999999", b"Z", b"-", b"<"]) + whole[at + 1 :]
    for read in (fs.audit, fs.load_study, fs.read_data):
        with refusal_allowed:
            assert read(Path(save_parts(parts, folder / "d.xlsx")))
