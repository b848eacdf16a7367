"""Which column holds the outcomes, and which of them are successes."""

import re
from collections.abc import Collection

from fourslices.data.cells import fold, is_missing, is_total, plain, same
from fourslices.data.columns import is_ordinary, names_a_size, other_shapes, words
from fourslices.data.groups import CODE
from fourslices.data.reading import Reading
from fourslices.data.table import Table
from fourslices.errors import InputError, listed, option
from fourslices.study import spelling

_OUTCOME = re.compile(
    r"outcome|result|success|event|respon|conver|cured|improved|recovered|healed|surviv|alive|died|dead|death|relaps"
    r"|infect|purchas|bought|click|retain|retention|kept|churn|passed|sign_?(ed_?)?up|revenue|amount"
)
_TRAIT = re.compile(r"male|smok|diabet|control|treat|pregnan|married|mobile|eligible|consent|prior|previous|baseline")


def find_outcome(table: Table, few_valued: Collection[int], taken: Collection[int | None], how: Reading) -> int:
    """With no header that we know, a column is the outcome only when no other could be."""
    others = [at for at in range(len(table.header)) if at not in taken and _could_be_outcome(table.header[at])]
    values = {at: _present(table.column(at).values, how) for at in others if at in few_valued}
    rivals = [at for at in values if len(table.column(at).values) > 1 and values[at]] or [*filter(values.get, values)]
    if how.success is not None and spelling.truth(how.success) is None:
        rivals = [at for at in rivals if any(same(value, how.success) for value in values[at])] or rivals
        if len(rivals) == 1:
            return rivals[0]
    # A scale or a tally stands in the way only of a column whose header says nothing.
    coded = [at for at in rivals if sum(value.isdigit() and not CODE.fullmatch(value) for value in values[at]) <= 4]
    if len(coded) == 1:
        header = "_".join(words(table.header[coded[0]]))
        is_alone = all(at == coded[0] or len(table.sampled[at]) < 2 for at in others)
        if not _TRAIT.search(header) and (_OUTCOME.search(header) or (is_alone and not re.match("(is|has)_", header))):
            return coded[0]
    raise _which_outcome(table, rivals)


def require_sole_outcome(table: Table, at: int, taken: Collection[int | None]) -> None:
    """A header such as 'response' does not settle it beside one such as 'died'."""
    rivals = [
        other
        for other, values in enumerate(table.sampled)
        if other not in (at, *taken) and len(values) == 2 and not is_ordinary(table.header[other])
        if _OUTCOME.search(header := plain(table.header[other])) and not _TRAIT.search(header)
    ]
    if rivals and plain(table.header[at]) != "outcome":
        raise _which_outcome(table, [at, *rivals])


def _could_be_outcome(header: str) -> bool:
    return (
        bool(header) and not names_a_size(header) and (not is_ordinary(header) or bool(_OUTCOME.search(plain(header))))
    )


def _which_outcome(table: Table, rivals: list[int]) -> InputError:
    headers = [table.header[at] for at in rivals if not spelling.readings(table.header[at])]
    choices = " or ".join(option("outcome_column", header) for header in headers[:6]) or "--outcome-column HEADER"
    return InputError(
        f"{table.name} has the columns {table.headers}. If a row is a subject, say which holds the outcome: "
        f"{choices}. If none of these does, add a column of yes and no. {other_shapes(table)}"
    )


def _present(values: Collection[str], how: Reading) -> list[str]:
    """Without what is missing, unless the user has named it as the success."""
    named = [how.success or "", "-"] if how.success == "+" else [how.success or ""]

    def is_left_out(value: str) -> bool:
        if value and any(same(value, name) for name in named):
            return False
        if how.missing == ():
            return is_total(value)
        return is_missing(value) or is_total(value) or any(same(value, name) for name in how.missing or ())

    return [value for value in values if not is_left_out(value)]


def _says(value: str, success: str) -> bool:
    sense = spelling.truth(success)
    return same(value, success) or (sense is not None and spelling.truth(value) == sense)


def split(values: Collection[str], how: Reading, where: str) -> tuple[list[str], list[str]]:
    """The outcomes that are successes, and those that are failures. The rest are left out."""
    present = _present(values, how)
    is_yes_or_no = all(spelling.truth(value) is not None for value in present)
    wins = [value for value in present if _says(value, "yes" if how.success is None else how.success)]
    losses = [value for value in present if value not in wins]
    has_sense = is_yes_or_no and (how.success is None or spelling.truth(how.success) is not None)
    has_no = any(spelling.truth(value) is False for value in losses)
    if not has_sense and not (wins and (how.success is not None or has_no or how.missing == ())):
        raise InputError(f"{where} holds {listed(present)}. Name the one that is a success with --success VALUE.")
    kinds = {fold(value) if spelling.truth(value) is None else spelling.truth(value) for value in losses}
    odd = [value for value in losses if CODE.fullmatch(fold(value))]
    if how.missing != () and not (len(kinds) == 1 and odd == ["-1"]):
        if not odd and len(kinds) > 1 and (how.missing is None or how.success is None):
            odd = [value for value in losses if spelling.truth(value) is None] if has_no else ["VALUE"]
        if odd:
            blanks = ""
            if len(present) < len(values):
                blanks = f" To leave out only the blanks, give {option('missing', 'NA')} and name the success."
            raise InputError(
                f"{where} holds {listed(present)}. Correct any that is mistyped, and say which to leave out, as in "
                f"{option('missing', ','.join([*(how.missing or ()), *odd[:12]]))}. "
                f"If all but {wins[0] if wins else 'yes'!r} are failures, give {option('missing', 'none')}.{blanks}"
            )
    if not (wins and losses) and any(is_missing(value) for value in values if value not in present) and not how.missing:
        raise InputError(
            f"{where} holds only {listed(present) or 'blanks'} and blanks. If a blank is a failure, give "
            f"{option('missing', 'none')}. If it is to be left out, give {option('missing', 'NA')}."
        )
    return wins, losses
