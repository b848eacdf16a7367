"""Which outcomes are successes, which are failures, and which are left out."""

from fourslices.data.asking import Interview
from fourslices.data.cells import fold, is_missing, is_total
from fourslices.errors import InputError, listed, option
from fourslices.study import spelling


def meaning(value: str) -> str | bool:
    """What an outcome is matched by: yes, TRUE and 1 are one outcome."""
    return fold(value) if (truth := spelling.truth(value)) is None else truth


def split(interview: Interview) -> tuple[list[str], list[str]]:
    """The outcomes that are successes, and those that are failures. Other rows are dropped, unless it must ask.

    The column's values narrow to `kept`, without totals and what the user leaves out, and then to `present`, without
    blanks and their like. `kinds` are the meanings of those, and `named` the meanings that the user calls a success.
    """
    how, column = interview.how, interview.found["outcome"]
    values, success = list(column.stored().unique()), how.success or "yes"
    named = {meaning(success)} & set(map(meaning, values)) or set(map(meaning, success.split(",")))
    kept = [value for value in values if not is_total(value) and fold(value) not in map(fold, how.missing or ())]
    if how.against:
        kept = [value for value in values if meaning(value) in (*named, meaning(how.against[1]))]
    # A dash usually marks a missing value, but against a plus it is an outcome.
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
            raise InputError(f"{option('success')} is {success!r}, but the column {column} holds {listed(values)}.")
    if how.missing is None and len(kinds) > len(named) + 1:
        choices = losses if how.success else present
        interview.ask("missing", [*choices, "NA", "none"], f"The column {column} has other outcomes too.")
    elif how.missing is None and len(kinds) < 2 and present != kept:
        interview.ask(
            "missing", ["NA", "none"], f"There is one outcome in the column {column}, so its blanks may be failures."
        )
    if not interview.needed:
        interview.table.drop(~column.where((wins + losses).__contains__), "with no outcome")
    return wins, losses
