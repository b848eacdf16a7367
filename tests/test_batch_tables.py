"""How a batch's table is read."""

import pytest

DAYS = "study,day,arm,events,n|S,1,new,1,10|S,1,control,2,20|S,2,new,4,30|S,2,control,5,50|T,1,new,1,2|T,1,control,0,2"


def batch(cli, tmp_path, text, *more):
    (tmp_path / "t.csv").write_text(text.replace("|", "\n"))
    return cli("batch", "t.csv", "--json", "--summary-only", *more)


def counts(row):
    return "{treatment_successes}/{treatment_trials} {control_successes}/{control_trials}".format(**row)


@pytest.mark.parametrize(("rows", "right"), [("sum", "5/40 7/70"), ("last", "4/30 5/50")])
def test_several_rows_to_a_group(rows, right, cli, tmp_path):
    assert list(map(counts, batch(cli, tmp_path, DAYS, "--rows", rows).json)) == [right, "1/2 0/2"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('name,successes,trials,note|A,1,10,"|B,3,20,"', "line 2, has a quote"),
        ("Name,Data Type,successes,trials|Deaths,DIC,4,30|A,,1,10|B,,3,20", "RevMan"),
        ("trial,a,n1,c,n2|A,1,10,2,10|B,3,20,2,20", "n1     '10', '20'"),
    ],
)
def test_a_table_that_is_refused_whole(text, words, cli, tmp_path):
    run = batch(cli, tmp_path, text)
    assert run.status == 2 and words in run.err


def test_several_rows_to_a_group_are_not_added_up_unasked(cli, tmp_path):
    several, single = batch(cli, tmp_path, DAYS).json
    assert "lines 3 and 5" in several["error"] and "--rows sum" in several["error"]
    assert counts(single) == "1/2 0/2"


def test_the_limit_counts_studies_and_not_their_rows(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("fourslices.data.batch_rows.MAX_COMPARISONS", 2)
    assert len(batch(cli, tmp_path, DAYS, "--rows", "sum").json) == 2
    for text in (DAYS + "|U,1,new,1,2", DAYS + "|T,2,new,1,2" * 15, "successes,trials|1,2|1,3|1,4"):
        assert "over 2 comparisons" in batch(cli, tmp_path, text).err


@pytest.mark.parametrize("name", ["Total", "All days"])
def test_a_groups_total_is_not_added_to_its_parts(name, cli, tmp_path):
    """T has no parts, so its rows stand, whatever they are called."""
    text = f"study,day,arm,events,n|S,1,new,20,110|s,{name},New,20,110|S,1,control,5,50|S,2,control,7,60"
    text += f"|S,{name},control,12,110|T,{name},new,1,2|T,{name},control,0,2"
    run = batch(cli, tmp_path, text, "--rows", "sum")
    assert list(map(counts, run.json)) == ["20/110 12/110", "1/2 0/2"] and "2 of totals" in run.err


def test_a_part_that_is_named_like_a_total_spoils_only_its_study(cli, tmp_path):
    run = batch(cli, tmp_path, DAYS + "|T,All Saints,new,3,9", "--rows", "sum")
    first, second = run.json
    assert run.status == 1 and counts(first) == "5/40 7/70" and "reads like a total" in second["error"]


def test_running_totals_for_each_site_are_not_one_series(cli, tmp_path):
    rows = [
        f"S,{site},{day},{arm},{day * size},{day * size * 10}"
        for site, size in (("north", 1), ("south", 5))
        for day in (1, 2, 3)
        for arm in ("new", "control")
    ]
    text = "|".join(["study,site,day,arm,events,n", *rows])
    assert "not one series" in batch(cli, tmp_path, text, "--rows", "last").err
    assert counts(*batch(cli, tmp_path, text, "--rows", "last", "--where", "site=north").json) == "3/30 3/30"
