"""Compare two proportions the Bayesian way, with all the work shown in a live spreadsheet."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fourslices.api.analysis import Result as Result
    from fourslices.api.analysis import analyse as analyse
    from fourslices.api.loading import load_study as load_study
    from fourslices.api.planning import Plan as Plan
    from fourslices.api.planning import plan as plan
    from fourslices.auditing.audit import audit as audit
    from fourslices.auditing.findings import Audit as Audit
    from fourslices.auditing.findings import Finding as Finding
    from fourslices.batch.frame import analyse_many as analyse_many
    from fourslices.data.counting import read_data as read_data
    from fourslices.errors import InputError as InputError
    from fourslices.study.extras import Compared as Compared
    from fourslices.study.extras import Question as Question
    from fourslices.study.grid import Grid as Grid
    from fourslices.study.group import Group as Group
    from fourslices.study.spec import Study as Study

__version__ = "0.3.0"

# Each is imported on first use, so that a command loads only the libraries that it needs.
_HOMES = {
    "Audit": "auditing.findings",
    "Compared": "study.extras",
    "Finding": "auditing.findings",
    "Grid": "study.grid",
    "Group": "study.group",
    "InputError": "errors",
    "Plan": "api.planning",
    "Question": "study.extras",
    "Result": "api.analysis",
    "Study": "study.spec",
    "analyse": "api.analysis",
    "analyse_many": "batch.frame",
    "audit": "auditing.audit",
    "load_study": "api.loading",
    "plan": "api.planning",
    "read_data": "data.counting",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'fourslices' has no attribute {name!r}")
    return getattr(import_module(f"fourslices.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
