"""Compare two proportions the Bayesian way, with all the work shown in a live spreadsheet."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fourslices.api.analysis import Result, analyse
    from fourslices.api.loading import load_study
    from fourslices.api.planning import Plan, plan
    from fourslices.auditing.audit import audit
    from fourslices.auditing.findings import Audit, Finding
    from fourslices.batch.frame import analyse_many
    from fourslices.data.data import read_data
    from fourslices.errors import InputError
    from fourslices.study.extras import Compared, Question
    from fourslices.study.spec import Grid, Group, Study

__version__ = "0.2.0"
__all__ = [
    "Audit",
    "Compared",
    "Finding",
    "Grid",
    "Group",
    "InputError",
    "Plan",
    "Question",
    "Result",
    "Study",
    "analyse",
    "analyse_many",
    "audit",
    "load_study",
    "plan",
    "read_data",
]

# Each is imported on first use, so that a command loads only the libraries that it needs.
_HOMES = {
    "auditing.audit": ("audit",),
    "auditing.findings": ("Audit", "Finding"),
    "batch.frame": ("analyse_many",),
    "errors": ("InputError",),
    "api.analysis": ("Result", "analyse"),
    "data.data": ("read_data",),
    "api.loading": ("load_study",),
    "api.planning": ("Plan", "plan"),
    "study.extras": ("Compared", "Question"),
    "study.spec": ("Grid", "Group", "Study"),
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"fourslices.{home}"), name)
    raise AttributeError(f"module 'fourslices' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
