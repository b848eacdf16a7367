"""What a pandas user expects."""

import inspect
import io
import pickle
from functools import partial

import openpyxl
import pandas as pd
import pytest

import fourslices as fs


def test_a_template_or_options_in_place_of_a_study():
    assert fs.analyse("ab-test").answer == fs.analyse(fs.load_study("ab-test")).summary["answer"]
    assert fs.analyse("topic21", level=0.95).study.level == 0.95
    assert fs.analyse(treatment="14/15", control="2/15", grid="0:1:0.1").posterior.equals(
        fs.analyse("chapter8").posterior
    )


def test_draws_and_the_table_of_models_are_frames():
    found = fs.analyse("topic21")
    assert (found.draws["difference"] > 0).mean() == found.summary["simulated_p_higher"]
    assert found.table.loc[(0.7, 0.5), "posterior"] == found.posterior.loc[0.7, 0.5]
    with pytest.raises(fs.InputError, match="draws=1000"):
        _ = fs.analyse("chapter8").draws


def test_a_result_pickles():
    found = fs.analyse("topic21")
    assert pickle.loads(pickle.dumps(found)).summary.equals(found.summary)


def test_a_workbook_goes_into_memory():
    buffer = fs.analyse("chapter8").to_excel(io.BytesIO(), plain=True)
    assert openpyxl.load_workbook(buffer).sheetnames == ["Slices", "Map"]


@pytest.mark.parametrize("name", ["chapter8", "one-proportion"])
def test_plots_show_in_a_notebook_and_save(name, tmp_path):
    found = fs.analyse(name)
    assert "<svg" in found.plot()._repr_svg_() and "<svg" in found._repr_html_()
    found.plot().save(tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "function",
    [
        fs.analyse,
        fs.analyse_many,
        fs.read_data,
        fs.load_study,
        fs.audit,
        fs.Study,
        fs.Group,
        fs.Result.to_excel,
        fs.Result.to_handout,
    ],
)
def test_docstrings_list_the_arguments(function):
    assert [
        name for name in inspect.signature(function).parameters if name != "self" and f"{name}:" not in function.__doc__
    ] == []


def test_errors_name_pythons_arguments():
    with pytest.raises(fs.InputError) as refused:
        fs.analyse(treatment="14/15")
    assert "counts='10/15'" in str(refused.value) and "--" not in str(refused.value)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: fs.load_study("x.csv"), "use read_data('x.csv')."),
        (lambda: fs.analyse("chapter8").to_handout("a.png"), "only='posterior'"),
        (lambda: fs.analyse("chapter8", next=3).to_excel(io.BytesIO(), plain=True), "plain cannot go with next"),
    ],
)
def test_advice_can_be_copied_into_python(call, words):
    with pytest.raises(fs.InputError) as refused:
        call()
    assert words in str(refused.value)


def test_a_seed_needs_draws_as_on_the_command_line():
    frame = pd.DataFrame({"successes": [1], "trials": [2]})
    for call in (partial(fs.analyse, "chapter8"), partial(fs.analyse_many, frame)):
        with pytest.raises(fs.InputError, match="seed needs draws"):
            call(seed=3)
    assert fs.analyse("chapter8", seed=None).study.seed == 1
    assert not fs.analyse("topic21", seed=3).draws.equals(fs.analyse("topic21").draws)
