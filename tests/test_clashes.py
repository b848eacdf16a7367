"""Options either work together, or are refused by name."""

import random
import re

import pandas as pd
import pytest
from support.figures import ROOT, study

import fourslices as fs
from fourslices.errors import ON_COMMAND_LINE
from fourslices.study.clashes import CLASHES, NEEDS, spelled

COUNTS = ["--treatment 9/15 --control 4/15", "--counts 9/15", "--group A=1/9 --group B=2/9 --group C=3/9"]
OPTIONS = [
    "--lower-is-better",
    "--threshold 0.1",
    "--ratio-threshold 1.2",
    "--margin 0.1",
    "--above 0.3",
    "--grid 0.1:0.9:0.2",
    "--treatment-grid 0.1:0.9:0.2 --control-grid 0.1,0.3,0.4,0.7,0.9",
    "--points 13",
    "--prior 2,3",
    "--treatment-prior 3,2",
    "--prior-equal 0.4",
    "--prior-weights 1,2,3,2,1",
    "--prior-table t.csv",
    "--effect-prior 0,1",
    "--baseline-prior beta",
    "--prior-from earlier.toml",
    "--discount 0.5",
    "--look LOOK",
    "--next 3",
    "--planned 40",
    "--bar 0.9",
    "--draws 10",
    "--seed 3",
]


@pytest.mark.parametrize("seed", range(10))
def test_a_combination_works_or_names_the_two_options_that_clash(cli, tmp_path, seed):
    (tmp_path / "t.csv").write_text(",0.2,0.4\n0.2,1,2\n0.4,3,4\n")
    source, statuses = random.Random(seed), set()
    for _ in range(30):
        counts = source.choice(COUNTS)
        is_one = "--counts" in counts
        (tmp_path / "earlier.toml").write_text('counts = "1/3"' if is_one else 'treatment = "1/3"\ncontrol = "2/3"')
        line = " ".join([counts, *source.sample(OPTIONS, source.randint(1, 3))])
        run = cli("show", *line.replace("LOOK", "1/2" if is_one else "1/2,1/2").split())
        statuses.add(run.status)
        if run.status:
            named, typed = (set(re.findall(r"--[a-z-]+", text)) for text in (run.err, line))
            if "--control-grid" in typed:
                named, typed = ({name.replace("--control", "--treatment") for name in each} for each in (named, typed))
                typed |= {"--grid"} if "--treatment-grid" not in named else set()
            lacks = " needs " in run.err and len(named & typed) == 1 and len(named) == 2
            assert lacks or len(named & typed) == 2 or (named & typed and "this study has one" in run.err), line
    assert statuses == {0, 2}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("handout --only posterior --include lift", "--only cannot go with --include"),
        ("handout --include loss --leave-out lift,loss -o a.html", "--include and --leave-out both name 'loss'"),
        ("show --group A=1/9 --group B=2/9 --group C=3/9 --control-label B", "--control-label is 'B'"),
        ("handout --only posterior --leave-out curves -o a.html", "--only cannot go with --leave-out"),
        ("handout --only posterior --paper letter", "--paper cannot go with a .png"),
        ("handout --only posterior --paper a4 -o a.SVG", "--paper cannot go with an .svg"),
        ("build 3/9 --layout stacked", "(--counts) cannot go with --layout"),
        ("build one-proportion --layout sheets", "(--counts) cannot go with --layout"),
        ("build topic21 --plain --seed 3", "--plain cannot go with --seed"),
        ("build great --plain", "--plain cannot go with [[compare]]"),
        ("show --bar 95%", "--bar needs --planned"),
        ("show --effect-prior 0,1 --above 0.3", "--effect-prior cannot go with --above"),
        ("show --grid 0.2,0.4 --prior-weights 1,2 --above 0.3", "two proportions cannot go with --prior-weights"),
        ("build 9/15 4/15 --plain --above 0.3", "--above for two proportions cannot go with --plain"),
        ("show --group A=1/9 --group B=2/9 --group C=3/9 --prior-from chapter8", "--group cannot go with --prior-from"),
        ("show --counts 3/9 --prior-table t.csv", "(--counts) cannot go with a file for --prior-table"),
        ("show one-proportion --prior-table t.csv", "(--counts) cannot go with a file for --prior-table"),
        ("show --treatment-prior 2,2 --control-prior 3,3 --prior 9,9", "--prior cannot go with both --treatment-prior"),
        ("show --treatment-grid 0,1 --control-grid 0,0.5 --grid 0,0.2", "--grid cannot go with both --treatment-grid"),
        ("show --treatment-grid 0,1 --control-grid 0,0.5 --points 31", "--points cannot go with both --treatment-grid"),
        ("show --data a.csv --look-column day --look 1/5,1/5", "--look cannot go with --look-column"),
        ("build --data a.csv --look-column day --plain", "--plain cannot go with --look-column"),
        ("show --data a.csv --look-column day --effect-prior 0,1", "--effect-prior cannot go with --look-column"),
        ("show testing-prior --planned 50", "from the options or from the study"),
        ("plan --treatment-rate 0.3 --control-rate 0.2 --force", "--force for plan needs --output"),
        ("batch t.csv --summary-only --title T", "--summary-only cannot go with --title"),
        ("show 14/15 2/15 7/15", "'14/15 2/15 7/15' is too many words"),
        ("audit a.xlsx --force", "--force for audit needs --output"),
        ("audit a.xlsx --theme t.toml --repair b.xlsx", "--theme for audit needs --output"),
        ("exercise by-hand --seed 3", "--seed for exercise needs --roster"),
        ("mark e --gradebook g.csv", "--gradebook for mark needs --column"),
        ("mark e --gradebook g.csv --column=", "--gradebook for mark needs --column"),
        ("mark e --column Week", "--column for mark needs --gradebook"),
        ("mark e --paper a4", "--paper for mark needs --feedback"),
        ("show --planned 20000", "fourslices plan"),
        ("build 0/0 0/0 --treatment-prior 24,976 --control-prior 20,980 --planned 2000", "fourslices plan"),
    ],
)
def test_a_refusal_gives_the_true_reason(cli, tmp_path, line, words):
    run = cli(*line.split())
    assert run.status == 2 and words in run.err and not list(tmp_path.iterdir())


def test_python_refuses_the_same(tmp_path):
    with pytest.raises(fs.InputError, match=r"^paper cannot go with a \.png"):
        fs.analyse("chapter8").to_handout(tmp_path / "a.png", only="posterior", paper="letter")
    with pytest.raises(fs.InputError, match="cannot go with layout"):
        fs.analyse(counts="3/9").to_excel(tmp_path / "a.xlsx", layout="stacked")
    with pytest.raises(fs.InputError, match=r"^above for two proportions cannot go with prior_weights"):
        fs.analyse("chapter8", grid=(0.2, 0.4), prior_weights=(1, 2), above=0.3)
    assert fs.analyse(counts="3/9", grid=(0.2, 0.4), prior_weights=(1, 2), above=0.3).summary["above"] == 0.3
    with pytest.raises(fs.InputError, match=r"^prior cannot go with both treatment_prior and control_prior"):
        fs.analyse("chapter8", prior=(9, 9), treatment_prior=(2, 2), control_prior=(3, 3))
    with pytest.raises(fs.InputError, match=r"fourslices\.plan"):
        fs.analyse(planned=200)
    with pytest.raises(fs.InputError, match="prior_from cannot go with effect_prior"):
        study(prior_from=study(), effect_prior=(1, 1), baseline_prior="beta")
    with pytest.raises(fs.InputError, match="prior_from is 'chapter8': give a Study"):
        fs.analyse_many(pd.DataFrame({"successes": [1], "trials": [2]}), prior_from="chapter8")


@pytest.mark.parametrize("line", ['grid = "0:1:0.1"', "prior_weights = [1, 1]"])
def test_a_study_file_with_a_table_and_its_like_opens_with_a_warning(line, tmp_path):
    (tmp_path / "t.csv").write_text(",0.2,0.4\n0.2,1,2\n0.4,3,4\n")
    (tmp_path / "a.toml").write_text(f'treatment = "1/3"\ncontrol = "2/3"\nprior_table = "t.csv"\n{line}')
    with pytest.warns(UserWarning, match=f"{line.split()[0]} and the file for prior_table"):
        assert fs.analyse(tmp_path / "a.toml").prior.shape == (2, 2)


def test_a_testing_prior_gives_both_groups_the_one_fixed_grid():
    found = fs.analyse(treatment="14/15", control="2/15", treatment_grid="0.1:0.9:0.2", prior_equal=0.5)
    assert found.prior.to_numpy()[::-1].trace() == pytest.approx(0.5) and found.prior.shape == (5, 5)


def tables():
    """The clashes and the needs, as the reference prints them."""

    def cell(names):
        shown = (spelled(name) for name in names if not re.match("(treatment|control)_|earlier", name))
        return ", ".join(re.sub(r"--[a-z-]+|\[\[compare]]", r"`\g<0>`", each) for each in shown)

    token = ON_COMMAND_LINE.set(True)
    try:
        clashes = [f"| {cell(these)} | {cell(those)} |" for these, those, _ in CLASHES]
        return clashes, [f"| {cell([name])} | {cell(needed)} |" for name, needed in NEEDS.items()]
    finally:
        ON_COMMAND_LINE.reset(token)


def test_the_reference_prints_the_tables():
    text = (ROOT / "docs" / "reference.md").read_text("utf-8")
    for rows in tables():
        wanted = "\n".join(["|---|---|", *rows, "", ""])
        assert wanted in text, wanted
