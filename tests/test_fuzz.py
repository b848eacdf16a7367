"""Any outcome but a result or our own clear error is a bug. For a long run: pytest --hypothesis-profile long"""

import contextlib
import random
from pathlib import Path

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support.by_hand import FAULTS, ByHand
from support.figures import awkward_counts, study
from support.programs import parts_of, save_parts

import fourslices as fs
from fourslices.model.solve import solve
from fourslices.report.theme import default_theme, load_theme
from fourslices.sources.comparisons import read_comparisons
from fourslices.sources.prior_table import read_prior_table
from fourslices.sources.reading import Reading
from fourslices.sources.roster import read_roster
from fourslices.sources.study_file import study_text
from fourslices.study import spelling
from fourslices.workbook.layout import lay_out
from fourslices.xlsx.package import package

refusal_allowed = contextlib.suppress(fs.InputError)
numberish = st.text("0123456789.,:/%e-+ '٣²", max_size=14) | st.sampled_from(
    ["1e999", "nan", "inf", "9" * 5000, "1e-320"]
)
words = st.sampled_from(
    [
        "group",
        "outcome",
        "successes",
        "trials",
        "failures",
        "count",
        "name",
        "total",
        "Control",
        "A",
        "yes",
        "no",
        "0",
        "1",
        "0.2",
        "0.4",
        "14",
        "1,5",
        '"',
        "é",
        "treatment_successes",
    ]
)
tables = st.tuples(
    st.sampled_from(",;\t"),
    st.lists(st.lists(words | st.just("") | numberish | st.text(max_size=3), max_size=5), max_size=7),
)
toml_values = st.sampled_from(
    [
        "1",
        "-1",
        "0.5",
        "nan",
        "inf",
        "1e400",
        "9" * 400,
        "true",
        '"x"',
        '"3/4"',
        "[]",
        "[1, 1]",
        '["a", 1]',
        "[[1, 2], [3]]",
        "[[[1]]]",
        "{a = 1}",
        "2020-01-01",
    ]
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@given(
    st.sampled_from(
        ["treatment", "grid", "level", "threshold", "points", "control_prior", "prior_equal", "draws", "seed"]
    ),
    numberish,
)
def test_typed_options(key, text):
    with refusal_allowed:
        assert solve(study(**{key: text})).values.item("checks_failed") == 0


@given(st.integers(0, 10**9), st.sampled_from([",", " ", "'", "\xa0", ""]), st.sampled_from(["", ".0", ".00"]))
def test_a_count_reads_back_however_it_is_grouped(count, separator, ending):
    assert spelling.count("count", f"{count:,}".replace(",", separator) + ending) == count


@given(st.integers(0, 10**9))
def test_any_study_is_written_whole_or_refused(seed):
    chance = random.Random(seed)
    counts = ("{}/{}".format(*awkward_counts(chance)) for _ in "tc")
    priors = {
        f"{role}_prior": (chance.choice([0.01, 0.5, 1, 3, 1e4, 1e8]), chance.choice([0.5, 1, 1, 1e6]))
        for role in ("treatment", "control")
    }
    grid = chance.choice([None, None, "0:1:0.1", "0.4:0.5:0.01", "0:1:1"])
    with refusal_allowed:
        solution = solve(
            study(
                *counts,
                grid=grid,
                prior_equal=chance.choice([None, 0.5]),
                draws=chance.choice([0, 10]),
                level=chance.choice([1e-9, 0.9, 1 - 1e-9]),
                **priors,
            )
        )
        assert package(lay_out(solution.model), default_theme(), solution.values).startswith(b"PK")


@given(
    st.sampled_from(
        [
            "title",
            "level",
            "grid",
            "points",
            "subset",
            "prior_table",
            "draws",
            "seed",
            "lower_is_better",
            "format",
            "treatment",
            "successes",
            "failures",
            "prior",
            "label",
        ]
    ),
    toml_values,
    st.integers(0, 12),
)
def test_study_files(folder, key, value, line):
    lines = [each for each in study_text(study()).splitlines() if not each.startswith(key)]
    (folder / "s.toml").write_text("\n".join([*lines[:line], f"{key} = {value}", *lines[line:]]))
    with refusal_allowed:
        assert solve(fs.load_study(folder / "s.toml")).values.item("checks_failed") == 0


@given(
    st.sampled_from(
        [
            "font",
            "size",
            "colours",
            "colours.ink",
            "styles",
            "styles.note",
            "styles.note.fill",
            "styles.note.scale",
            "styles.note.bold",
        ]
    ),
    toml_values,
)
def test_theme_files(folder, key, value):
    (folder / "t.toml").write_text(f"{key} = {value}")
    with refusal_allowed:
        assert load_theme(folder / "t.toml").size >= 8


@given(tables, st.binary(max_size=2) | st.just(b""))
@example((",", [["group"], ["", "group"]]), b"")
def test_tables(folder, table, junk):
    separator, rows = table
    path = folder / "t.csv"
    path.write_bytes("\n".join(separator.join(row) for row in rows).encode() + junk)
    for read in (fs.read_data, read_prior_table, read_roster, lambda path: read_comparisons(path, {}, Reading())):
        with refusal_allowed:
            assert read(path)


def spoil(sheets, chance):
    cells = [cell for sheet in sheets for row in sheet.iter_rows() for cell in row if cell.value is not None]
    for cell in chance.sample(cells, min(len(cells), chance.choice([1, 2, 5, 60]))):
        other = chance.choice(cells).coordinate
        cell.value = chance.choice(
            [
                None,
                "x",
                0,
                1,
                -1,
                0.5,
                1e300,
                1e-320,
                True,
                "#N/A",
                "=1/0",
                "=(",
                f"={other}",
                f"=SUM(A1:{other})",
                "=Gone!A1",
                "0,5",
            ]
        )


@given(st.integers(0, 10**9))
def test_the_slice_finder(folder, seed):
    chance = random.Random(seed)
    sheet = ByHand(seed, chance.choice([None, *FAULTS]))
    path = chance.choice([sheet.live, sheet.printed])(folder / "h.xlsx")
    spoil(sheet.workbook, chance)
    sheet.workbook.save(path)
    with refusal_allowed:
        assert fs.audit(path, **chance.choice([{}, {"treatment": "3/9", "control": "0/4", "prior_equal": 0.5}])).checked


@pytest.mark.parametrize("seed", range(6))
def test_spoiled_workbooks_of_ours(folder, chapter8, seed):
    workbook = openpyxl.load_workbook(chapter8)
    spoil(workbook.worksheets[: 1 + 3 * (seed % 3)], random.Random(seed))
    if seed == 5:
        del workbook["Product"]
    workbook.save(folder / "o.xlsx")
    assert fs.audit(folder / "o.xlsx").findings


@given(st.integers(0, 10**9))
def test_damaged_packages(folder, chapter8, seed):
    chance, parts = random.Random(seed), parts_of(chapter8)
    name = chance.choice(["xl/workbook.xml", "xl/worksheets/sheet1.xml", "xl/_rels/workbook.xml.rels"])
    at = chance.randrange(len(parts[name]))
    parts[name] = parts[name][:at] + chance.choice([b"", b"9", b"999999", b"Z", b"-", b"<"]) + parts[name][at + 1 :]
    for read in (fs.audit, fs.load_study):
        with refusal_allowed:
            assert read(Path(save_parts(parts, folder / "d.xlsx")))
