"""What a label says that its cell holds. A label may allow several readings, and one not understood has none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from fourslices.auditing.handmade.groups import Names
from fourslices.auditing.handmade.labels import says
from fourslices.auditing.handmade.phrases import NUMBER, tokens_of
from fourslices.auditing.handmade.quantities import MIRRORED, Condition, Quantity

_SIGN = r"(<=|>=|<>|[<>=])"
_BOUND = rf"({NUMBER}|X)"
_VARIABLE = r"(T-C|C-T|T/C|SIZE|LIFT|RATIO|[TCDV])"
_MOMENTS = {"MEAN": "mean", "NEXT": "mean", "SD": "standard deviation", "VARIANCE": "variance", "MODE": "mode"}
_JUDGEMENTS = {"BETTER": ">", "WORSE": "<", "NOT_WORSE": ">=", "NOT_BETTER": "<="}
_RESULT_WORDS = (
    r"probabilit|chance|posterior|means?\b|expected|interval|credible|median|odds|bayes|percentile|quantile"
    r"|answer|result"
)


def sounds_like_a_result(label: str) -> bool:
    return says(_RESULT_WORDS, label)


@dataclass(frozen=True)
class Reader:
    names: Names
    groups: int
    differences: tuple[str, ...] = ("t-c",)
    """What "the difference" may mean on this sheet."""
    lower_is_better: bool = False
    own: str = ""
    """For a list of one proportion among two: t or c."""

    def meanings(self, label: str, settings: tuple[float, ...] = ()) -> list[Quantity]:
        """`settings` are numbers in cells of their own, which the label may leave unsaid: a level or a threshold."""
        first = re.split(r"\? |(?<=[a-z]{5}|[a-z]{4}\))\. ", label)[0]
        whole = self._tokens(first)
        # In a long label, a lone word such as "same" or "over" may be about anything.
        if "UNKNOWN" in whole or (
            len(whole.split()) == 1 and whole not in _MOMENTS and len(first.split()) > 3 and whole[0] in "<>="
        ):
            return []
        # Failing the whole, a remark after it may be left off, if that has no number in it.
        inside = re.search(r"\b(?:P|Pr|Prob)\s*[(\[](?:[^()]|\([^()]*\))*[)\]]", first)
        for part in (first, inside[0] if inside else "", *re.split(r"[,:;(]| - ", first)[:1], first.rpartition(":")[2]):
            tokens = self._tokens(part)
            is_complete = all(
                token in tokens.split()
                for token in re.findall(rf"{NUMBER}|ODDS|FACTOR|MEAN|LOSS|COUNT|[*+^]|<=|>=", whole)
            )
            if is_complete and (found := self._read(tokens.replace("PRIOR", "").split(), settings)):
                is_prior = "PRIOR" in whole and not says("posterior", first)
                return [replace(each, slice="prior") for each in found] if is_prior else found
        return []

    def variables_in(self, label: str) -> list[str]:
        """Those that it names, if it names just one."""
        found = set(re.findall(rf"(?<!\S){_VARIABLE}(?!\S)", self._tokens(label))) - {"V"}
        return self._variables(found.pop()) if len(found) == 1 else []

    def _tokens(self, label: str) -> str:
        tokens = tokens_of(label, self.names)
        if self.groups == 1:
            tokens = re.sub({"t": r"\bC\b", "c": r"\bT\b"}[self.own], "OTHER", tokens) if self.own else tokens
            tokens = re.sub(r"\b[TCV]\b(?: [TCV]\b)*", "V", tokens)
        for word, sign in _JUDGEMENTS.items():
            tokens = re.sub(rf"\b{word}\b", MIRRORED[sign] if self.lower_is_better else sign, tokens)
        tokens = re.sub(r" WITH\b", "", re.sub(r"(?:V )*([<>]) WITH ([TC])\b", r"\2 \1", tokens))
        tokens = re.sub(r"([<>])(?!=)(.*) TIES", r"\1=\2", tokens)
        tokens = re.sub(rf"\bT ([<>]=?)(?: THAN)? ({NUMBER}) \* C\b", r"T / C \1 \2", tokens)
        tokens = re.sub(r"\bODDS ([<>]) ([TC])$", r"ODDS \2 \1", tokens)
        tokens = re.sub(r"(?:D )?(?:\| |SIZE )(?:[TC] - [TC]|D)(?: \|)?", "SIZE", tokens)
        tokens = re.sub(r"\b([TC]) ([-/]) ([TC])\b", r"\1\2\3", tokens)
        tokens = re.sub(r"\b(?:D|RATIO) (?:V |= )?(T-C|C-T|T/C)|(T-C|C-T|T/C) (?:D|RATIO)\b", r"\1\2", tokens)
        tokens = re.sub(
            r"\b(D|LIFT|RATIO)(?: V| BETWEEN V| BETWEEN T AND C| T AGAINST C| T > C| T TO C)\b|\bV (D)\b",
            r"\1\2",
            tokens,
        )
        tokens = re.sub(r"\bT D\b|\bD (?:FROM )?T\b(?![-/])(?: > C\b)?", "T-C", tokens)
        return " ".join(token for token in tokens.split() if token != "-")

    def _variables(self, token: str) -> list[str]:
        if self.groups == 1:
            return ["p"] if token in ("V", "") else []
        known = {"D": [*self.differences], "SIZE": ["ABS(t-c)"], "RATIO": ["t/c"], "LIFT": ["t/c-1", *self.differences]}
        return (known | {"V": ["t", "c"], "": [*self.differences, "t", "c"]}).get(token, [token.lower()])

    def _read(self, tokens: list[str], settings: tuple[float, ...]) -> list[Quantity]:
        has = set(tokens)
        if has & {"OTHER", "C/T"} or re.search(r"(RATIO|LIFT) C (TO|AGAINST|>) T\b", " ".join(tokens)):
            return []
        numbers = [float(token) for token in tokens if re.fullmatch(NUMBER, token)]
        named = [token for token in dict.fromkeys(tokens) if re.fullmatch(_VARIABLE, token) and token != "V"]
        variables = self._variables("".join(named)) if len(named) < 2 and not has & {"*", "^", "+", "/"} else []
        is_event = bool(has & {"PROBABILITY", "ODDS", "FACTOR", "COUNT"}) or bool(
            named and len(tokens) > 2 and has & set(MIRRORED) and tokens[0] not in "<>" and tokens[-1] not in "<>"
        )
        if has & {"INTERVAL", "END", "QUANTILE", "CONTENT", "UPPER", "LOWER"} or (
            numbers and numbers[0] in (0.025, 0.975) and not is_event
        ):
            shares = list(_shares(tokens, numbers, settings))
            statistic = "content" if "CONTENT" in has else "quantile"
            return [Quantity(statistic, variable, share=share) for variable, share in product(variables, shares)]
        if "LOSS" in has:
            losing = {"t": ["c-t"], "c": ["t-c"]}.get("".join(variables), ["c-t", "t-c"] if self.groups == 2 else [])
            return [Quantity("mean", each, (Condition(each, ">", 0),)) for each in losing]
        if "ESTIMATE" in has:
            if tokens.count("ESTIMATE") + len(named) + tokens.count("V") == len(tokens):
                return [Quantity(*pair) for pair in product(("mean", "mode"), variables)]
            tokens = [token for token in tokens if token != "ESTIMATE"]
        if "ERROR" in has:
            higher = Quantity("standard error", "", (Condition("t-c", ">", 0),))
            return [higher, *(Quantity("standard error", variable) for variable in variables)]
        if "LARGEST" in has:
            return [Quantity("largest probability")]
        if "MEDIAN" in has:
            return [Quantity("quantile", variable, share=0.5) for variable in variables]
        if moments := [statistic for token, statistic in _MOMENTS.items() if token in has]:
            if numbers or has & set(MIRRORED) - {"="} or len(set(moments)) > 1 or {"MODE", "PROBABILITY"} <= has:
                return [Quantity("largest probability")] if {"MODE", "PROBABILITY"} <= has else []
            statistics = ["mode", "likeliest model's value"] if "MODE" in has else moments[:1]
            return [Quantity(*pair) for pair in product(statistics, variables)]
        statistic = next(
            (
                name
                for token, name in (("FACTOR", "Bayes factor"), ("ODDS", "odds"), ("COUNT", "count"))
                if token in has
            ),
            "probability",
        )
        event = " ".join(token for token in tokens if token not in ("PROBABILITY", "ODDS", "FACTOR", "COUNT", "TOTAL"))
        if statistic == "Bayes factor" and (not event or "AGAINST" in has):
            event = "<>" if event == "AGAINST =" else "=" if event == "= AGAINST <>" else ""
            signs = [event] if event else ["=", "<>", ">"]
            return [Quantity(statistic, "", (Condition("t-c", sign, 0),)) for sign in signs if self.groups == 2]
        return [Quantity(statistic, "", conditions) for conditions in self._events(event, settings)]

    def _events(self, event: str, settings: tuple[float, ...]) -> Iterator[tuple[Condition, ...]]:
        event = re.sub(
            r"^(?:V |T AND C |C AND T |T C )(?=(?:=|<>|WITHIN .*|<> BY.*)$)" if self.groups == 2 else "^$", "", event
        )
        event = re.sub(r"(?<=[<>=]) (?:V )?TO\b| V(?= THAN|$)|(?<=THAN) V(?= [TC])", "", event)
        event = re.sub(r" BETWEEN(?: V| [TC] AND [TC])?$", "", event)
        event = re.sub(rf"(?:BETWEEN|FROM) {_BOUND} (?:AND|TO) {_BOUND}", r"IN \1 \2", event)
        for parts in product(*(self._clauses(clause, settings) for clause in event.split(" AND "))):
            yield tuple(condition for part in parts for condition in part)

    def _clauses(self, clause: str, settings: tuple[float, ...]) -> Iterator[tuple[Condition, ...]]:
        if self.groups == 2:
            clause = _as_difference(clause)
        elif not re.search(r"\bV\b", clause):
            clause = f"V {clause}"
        clause = re.sub(rf"^{_SIGN} D$", r"D \1 X", clause.replace(" THAN", ""))
        ranges: list[list[tuple[str, str]]] = []
        if found := re.fullmatch(rf"{_VARIABLE} (?:= )?(?:{_SIGN} )?{_BOUND}(?: {_SIGN})?", clause):
            variable, ranges = found[1], [[(found[2] or found[4] or "=", found[3])]]
        elif found := re.fullmatch(rf"{_BOUND} {_SIGN} {_VARIABLE} {_SIGN} {_BOUND}", clause):
            variable, ranges = found[3], [[(MIRRORED[found[2]], found[1]), (found[4], found[5])]]
        elif found := re.fullmatch(rf"{_VARIABLE} IN {_BOUND} {_BOUND}", clause):
            variable, ranges = found[1], [[(">=", found[2]), ("<=", found[3])], [(">", found[2]), ("<", found[3])]]
        for limits in ranges:
            bounds = [settings if bound == "X" else [float(bound)] for _, bound in limits]
            for name, chosen in product(self._variables(variable), product(*bounds)):
                yield tuple(Condition(name, sign, bound) for (sign, _), bound in zip(limits, chosen, strict=True))


def _as_difference(clause: str) -> str:
    """A comparison of the groups, as a clause about one minus the other."""
    other = {"T": "C", "C": "T"}
    if found := re.fullmatch(rf"(?:[TCD] )?WITHIN {_BOUND}(?: [TC])?", clause):
        return f"SIZE <= {found[1]}"
    if found := re.fullmatch(rf"<> BY {_SIGN}(?: THAN)? {_BOUND}", clause):
        return f"SIZE {found[1]} {found[2]}"
    if found := re.fullmatch(rf"([TC]) {_SIGN}(?: THAN)? {_BOUND} ([<>])(?: THAN)?(?: [TC])?", clause):
        clause = f"{found[1]} {found[4]} BY {found[2]} {found[3]}"
    found = re.fullmatch(
        rf"(?:([TC]) )?{_SIGN}(?: THAN)?(?: ([TC]))?(?: (BY|\+)(?: {_SIGN})?(?: THAN)? {_BOUND}(?: {_SIGN})?)?", clause
    )
    if not found or (found[1] and found[1] == found[3]) or (found[3] and not found[1] and "THAN" not in clause):
        return clause
    first = found[1] or other.get(found[3], "T")
    if found[4] != "BY":
        return f"{first}-{other[first]} {found[2]} {found[6] or 0}"
    leader = first if ">" in found[2] else other[first]
    return f"{leader}-{other[leader]} {found[5] or found[7]} {found[6]}" if found[5] or found[7] else ""


def _shares(tokens: list[str], numbers: list[float], settings: tuple[float, ...]) -> Iterator[float]:
    """The tails that an interval's end may stand at."""
    has = set(tokens)
    numbers = [number / 100 if number > 1 else number for number in numbers]
    levels = [each for each in numbers or [each / 100 if each > 1 else each for each in settings] if 0.5 <= each < 1]
    is_low, is_high = bool(has & {"<", "LOWER", "FROM"}), bool(has & {">", "UPPER", "TO"})
    if "CONTENT" in has:
        yield from levels
    elif is_low == is_high:
        yield from (numbers or settings)[:1] if "QUANTILE" in has or "INTERVAL" not in has else ()
    else:
        ends = [round((1 - level) / 2 if is_low else (1 + level) / 2, 9) for level in levels]
        tails = [each for each in numbers or settings if (each < 0.5) == is_low]
        if both := set(ends) & set(tails):
            yield from both
        elif ends and "INTERVAL" in has and len(numbers) < 2:
            yield from ends
        else:
            yield from (*ends, *tails, *(1 - level for level in levels if is_low))
