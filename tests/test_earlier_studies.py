"""An earlier study as the prior: in a study file, and where it is refused."""

import pytest
from support.figures import one, study

import fourslices as fs


def write(path, treatment, control, more=""):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f'{more}\ntreatment = "{treatment}"\ncontrol = "{control}"\n')
    return path


def means(path):
    summary = fs.analyse(path).summary
    return summary["continuous_treatment_mean"], summary["continuous_control_mean"]


def test_a_chain_of_files_adds_up_each_from_its_own_folder(tmp_path):
    write(tmp_path / "old" / "first.toml", "1/4", "2/6", "prior = [2, 3]")
    write(tmp_path / "old" / "second.toml", "3/8", "0/2", 'prior_from = "first.toml"\ndiscount = 0.5')
    third = write(tmp_path / "third.toml", "5/10", "1/10", 'prior_from = "old/second.toml"')
    assert means(third) == pytest.approx([(2 + 0.5 + 3 + 5) / (5 + 2 + 8 + 10), (2 + 1 + 0 + 1) / (5 + 3 + 2 + 10)])


def test_a_file_may_take_its_prior_from_a_template(tmp_path):
    path = write(tmp_path / "a.toml", "5/10", "1/10", 'prior_from = "chapter8"')
    assert means(path) == pytest.approx([(1 + 14 + 5) / 27, (1 + 2 + 1) / 27])


@pytest.mark.parametrize("length", [1, 2, 3])
def test_a_circle_of_files_is_refused(length, tmp_path):
    for at in range(length):
        write(tmp_path / f"{at}.toml", "1/2", "1/2", f'prior_from = "../{tmp_path.name}/{(at + 1) % length}.toml"')
    with pytest.raises(fs.InputError, match="circle"):
        fs.load_study(tmp_path / "0.toml")


@pytest.mark.parametrize(
    ("earlier", "words"), [('"gone.toml"', "gone.toml"), ('"chapter9"', "chapter9"), ("3", "is '3'")]
)
def test_an_earlier_study_that_is_not_there_is_named(earlier, words, tmp_path):
    with pytest.raises(fs.InputError, match=words):
        fs.load_study(write(tmp_path / "a.toml", "1/2", "1/2", f"prior_from = {earlier}"))


LABELS = {"treatment_label": "New", "control_label": "Old"}
TABLE = {"grid": "0.2:0.4:0.2", "prior_table": [[1, 2], [3, 4]]}


@pytest.mark.parametrize(
    ("earlier", "options", "words"),
    [
        (lambda: one(), {}, "same groups"),
        (lambda: study(), {"prior": "2,2"}, "prior_from"),
        (lambda: study(), {"prior_equal": 0.5}, "prior_from"),
        (lambda: study(**LABELS), {"treatment_label": "Old", "control_label": "New"}, "same roles"),
        (lambda: study(**LABELS), {"treatment_label": "old", "control_label": "NEW"}, "same roles"),
        (lambda: study(**LABELS), {"control_label": "New"}, "control is 'New', but the earlier study's was 'Old'"),
        (lambda: study(**TABLE), {"grid": "0.1:0.3:0.2"}, "grid cannot change"),
    ],
)
def test_an_earlier_study_that_does_not_fit_is_refused(earlier, options, words):
    before = earlier()
    with pytest.raises(fs.InputError, match=words):
        fs.analyse(treatment="3/9", control="1/9", prior_from=before, **options)


def test_the_earlier_table_grid_and_names_carry_over():
    updated = fs.analyse(treatment="3/9", control="1/9", prior_from=study("1/2", "2/3", **TABLE, **LABELS))
    pooled = fs.analyse(study("4/11", "3/12", **TABLE))
    assert updated.posterior.to_numpy() == pytest.approx(pooled.posterior.to_numpy())
    assert (updated.summary["treatment_label"], updated.summary["control_label"]) == ("New", "Old")
