"""Which outcomes are successes, which are failures, and which are left out."""

from collections.abc import Collection

from fourslices.data.asking import Interview
from fourslices.data.cells import fold, is_missing, is_total, same
from fourslices.errors import InputError, listed, option
from fourslices.study import spelling


def meaning(value: str) -> str | bool:
    """What an outcome is matched by: yes, TRUE and 1 are one outcome."""
    return fold(value) if (truth := spelling.truth(value)) is None else truth


def split(interview: Interview, values: Collection[str], where: str) -> tuple[list[str], list[str]]:
    """The outcomes that are successes, and those that are failures. The rest are left out."""
    how, success = interview.how, interview.how.success or "yes"
    if how.against:
        wins, losses = ([value for value in values if same(value, name)] for name in (success, how.against[1]))
        return wins, losses
    named = {meaning(success)} & set(map(meaning, values)) or set(map(meaning, success.split(",")))
    kept = [value for value in values if not is_total(value) and fold(value) not in map(fold, how.missing or ())]
    present = [
        value for value in kept if not is_missing(value) or meaning(value) in named or {value, success} == {"-", "+"}
    ]
    wins = [value for value in present if meaning(value) in named]
    losses = [value for value in (kept if how.missing == () else present) if value not in wins]
    kinds = set(map(meaning, present))
    # Beside a 2, a 1 may as well mean no.
    if not kinds | named <= {True, False}:
        if how.success is None:
            interview.ask("success", present)
        elif not named <= kinds:
            raise InputError(f"{option('success')} is {success!r}, but {where} holds {listed(values)}.")
    if how.missing is None and len(kinds) > len(named) + 1:
        choices = [value for value in present if how.success is None or value in losses]
        interview.ask("missing", [*choices, "NA", "none"], f"There is a third outcome in {where}.")
    elif how.missing is None and len(kinds) < 2 and present != kept:
        interview.ask("missing", ["NA", "none"], f"There is one outcome in {where}, so its blanks may be failures.")
    return wins, losses
