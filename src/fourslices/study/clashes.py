"""Which options go together. The refusals and the table in the reference both come from here."""

from collections.abc import Collection
from itertools import product

from fourslices.errors import InputError, option

_BETAS = ("prior", "treatment_prior", "control_prior")
_TABLES = ("prior_table", "prior_weights")
_OTHER_PRIORS = (*_TABLES, "prior_equal", "effect_prior")
_TWO = ("treatment", "control")
_LOOKS = ("look", "look_column")

CLASHES = (
    (("counts", "group"), _TWO, "a study has one proportion, two, or several groups"),
    (("data",), (*_TWO, "counts", "group"), "both give counts"),
    (
        ("counts",),
        ("group", "threshold", "ratio_threshold", "margin", "effect_prior", "table file", "compare", "layout"),
        "that is for two proportions or more",
    ),
    (("points",), ("grid", "both grids"), "points are for the automatic grid"),
    (("grid",), ("both grids",), "no group is left for it"),
    (("prior",), ("both priors",), "no group is left for it"),
    (("look",), ("look_column",), "both give the looks"),
    (
        ("table file",),
        ("grid", "treatment_grid", "control_grid", "points", "prior_weights", "above"),
        "the file gives the grid and the whole prior, with no curves",
    ),
    (_TABLES, (*_BETAS, "prior_equal", "effect_prior"), "weights are a whole prior"),
    (("normal baseline",), _BETAS, "the baseline replaces beta priors, unless it is beta"),
    (("prior_from",), (*_BETAS, *_OTHER_PRIORS), "the earlier study gives the whole prior"),
    ((*_TABLES, "effect_prior"), ("draws", *_LOOKS, "planned"), "that prior has no beta curves to work from"),
    (("effect_prior",), ("next", "above"), "that prior has no beta curves to work from"),
    (("above for two",), ("prior_weights", "plain"), "then neither group has a beta curve to hold against it"),
    (("prior_equal",), ("planned",), "the chance of success is only for beta priors"),
    (("group",), (*_OTHER_PRIORS, "prior_from"), "several groups need independent beta priors"),
    (("group",), ("look", "planned", "compare"), "that is for one comparison"),
    (
        ("plain",),
        ("group", "compare", "effect_prior", *_LOOKS, "next", "planned", "draws", "seed"),
        "a plain workbook has only the textbook's formulas",
    ),
    (("summary_only",), ("draws", "title"), "only the workbooks would hold that"),
    (("only",), ("include", "leave_out"), "one part is written alone"),
    (("paper",), (".png", ".svg"), "a picture has no page"),
)
"""No option of the first set goes with any of the second, for the reason given."""
NEEDS = {
    "baseline_prior": ("effect_prior",),
    "discount": ("prior_from", "earlier"),
    "bar": ("planned",),
    "seed": ("draws", "roster"),
    "prior_weights": ("grid",),
    "prior_table": ("grid", "table file"),
    "force for plan": ("output",),
    "force for audit": ("output", "repair"),
    "theme for audit": ("output",),
    "seed for exercise": ("roster",),
    "gradebook for mark": ("column",),
    "column for mark": ("gradebook",),
    "paper for mark": ("feedback",),
}
"""Each of these does nothing without one of those. Some hold for one command only."""


def spelled(name: str) -> str:
    """What the caller knows a name in these tables as."""
    phrases = {
        "counts": f"one proportion ({option('counts')})",
        "above for two": f"{option('above')} for two proportions",
        "compare": "[[compare]]",
        "table file": f"a file for {option('prior_table')}",
        "normal baseline": f"{option('effect_prior')} with a normal {option('baseline_prior')}",
        "both grids": f"both {option('treatment_grid')} and {option('control_grid')}",
        "both priors": f"both {option('treatment_prior')} and {option('control_prior')}",
        ".png": "a .png",
        ".svg": "an .svg",
    }
    return phrases.get(name, option(name))


def refuse_clashes(names: Collection[object], where: str = "") -> None:
    """Raise an error that names two of these options, if they do not go together. It may say `where` to find them."""
    for these, those, reason in CLASHES:
        for this, that in product(these, those):
            if this in names and that in names:
                raise InputError(
                    f"{spelled(this)} cannot go with {spelled(that)}: {reason}. Remove one of them{where}."
                )


def refuse_idle(names: Collection[str], others: Collection[str] = ()) -> None:
    """Raise an error if one of these options lacks what it needs, among them and the others."""
    for name, needed in NEEDS.items():
        if name in names and {*names, *others}.isdisjoint(needed):
            raise InputError(f"{option(name)} needs {option(needed[0])}: add that, or remove it.")
