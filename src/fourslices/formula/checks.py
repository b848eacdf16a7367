"""A workbook's own checks. Each gives OK or its message, even when other cells show errors."""

import math
from collections import defaultdict
from dataclasses import dataclass

from fourslices.formula.expression import Block, Expr, term
from fourslices.formula.functions import (
    AND,
    COUNTA,
    IF,
    INT,
    LOWER,
    OR,
    flag,
    join,
    largest,
    numbers_in,
    smallest,
    sum_of,
)
from fourslices.formula.inputs import Input
from fourslices.formula.scope import Check, Scope, Stage

OK, WAITING = "OK", "Waiting for the checks above"
_AT_ONCE = 4
"""One formula gathers this many checks, so that none is long."""


@dataclass(frozen=True, eq=False)
class Checks:
    each: tuple[Block, ...]
    failed: Block
    messages: Block


def tally(scope: Scope) -> Checks:
    """Check every input against its declaration, and then all that the parts have asked to be checked."""
    scope = scope.section("Counting the checks", "The checks run in stages, and the first that fails is reported.")
    checks = [*_input_checks(scope), *scope.register.checks]
    each: list[Block] = []
    failed: Expr = term(0)
    messages: Expr = term("")
    for stage in sorted({check.stage for check in checks}):
        results = [_result(scope, check, failed) for check in checks if check.stage == stage]
        for at in range(0, len(results), _AT_ONCE):
            some, own = results[at : at + _AT_ONCE], scope.within("checks", stage.name.lower(), str(at))
            count = sum_of(*(result.differs(OK) * 1 for result in some))
            said = join(*(IF(result.equals(OK), "", join(" ", result)) for result in some))
            is_waiting = some[0].equals(WAITING)
            failed = own.add("failed", "Failures so far", failed + IF(is_waiting, 0, count), "count")
            messages = own.text("messages", "Their messages", join(messages, IF(is_waiting, "", said)))
        each += results
    failed = scope.add("checks_failed", "Failures in all", failed, "count")
    return Checks(tuple(each), failed, scope.text("checks_messages", "Their messages", messages))


def _result(scope: Scope, check: Check, failed_before: Expr) -> Block:
    holds = check.holds
    if check.readable is not None:
        holds = scope.add(f"{check.key}_holds", f"{check.label} (1 = yes)", IF(check.readable, flag(holds), 0))
    return scope.text(f"check_{check.key}", check.label, IF(failed_before > 0, WAITING, IF(holds, OK, check.message)))


def _input_checks(scope: Scope) -> list[Check]:
    """A check for each kind of input that may be retyped. Inputs with one subject share it."""
    alike: dict[str, list[tuple[Block, Input]]] = defaultdict(list)
    for block in list(scope.register.blocks.values()):
        if (declared := block.declared) and not declared.fixed and (declared.kind != "text" or declared.choices):
            alike[declared.subject or declared.label].append((block, declared))
    checks = []
    for subject, inputs in alike.items():
        first, declared = inputs[0]
        valid = [
            scope.add(f"{each.key}_valid", f"{each.key} is valid (1 = yes)", _is_valid(each, declared))
            for each, _ in inputs
        ]
        label, message = (
            f"Input: {subject[0].lower()}{subject[1:]}",
            f"{subject} must be {declared.expectation}. {declared.advice}",
        )
        checks.append(Check(first.key, label, AND(*valid), message.strip(), None, Stage.INPUTS))
    return checks


def _is_valid(block: Block, declared: Input) -> Expr:
    """1 if the input holds what it may. Whether a table's numbers are whole is left to the table's own checks."""
    if declared.choices:
        return flag(OR(*(LOWER(block).equals(choice) for choice in declared.choices)))
    is_single = block.shape == (1, 1)
    least, most = (block, block) if is_single else (smallest(block), largest(block))
    tests = [
        least > declared.low if declared.open_low else least >= declared.low,
        most < declared.high if declared.open_high else most <= declared.high,
    ]
    if declared.whole and is_single:
        tests.append(block.equals(INT(block)))
    has_numbers = numbers_in(block).equals(math.prod(block.shape))
    return IF(has_numbers, flag(AND(*tests)), 1 - COUNTA(block) if declared.optional else 0)
