"""A workbook's own checks. Each gives OK or its message, even when other cells show errors."""

import math
from collections import defaultdict
from typing import NamedTuple

from fourslices.formula.expression import Block, Blocks, Expr, term
from fourslices.formula.functions import (
    AND,
    COUNTA,
    IF,
    INT,
    LOWER,
    OR,
    all_numbers,
    flag,
    join,
    largest,
    numbers_in,
    smallest,
)
from fourslices.formula.inputs import Input
from fourslices.formula.scope import Check, Scope, Stage

OK, WAITING = "OK", "Waiting for the checks above"


class Checks(NamedTuple):
    """Each check's result, how many have failed, and their messages."""

    each: Blocks
    failed: Block
    messages: Block


def tally(scope: Scope) -> Checks:
    """Check every input against its declaration, and then all that the parts have asked to be checked."""
    scope = scope.section("Counting the checks", "The checks run in stages, and the first that fails is reported.")
    checks = [*_input_checks(scope), *scope.register.checks]
    each, failed, messages = [], term(0), term("")
    for stage in Stage:
        is_waiting = failed > 0
        for check in (check for check in checks if check.stage == stage):
            own = scope.within("check", check.key)
            result = own.text("", check.label, IF(is_waiting, WAITING, IF(_guarded(own, check), OK, check.message)))
            fails = AND(result.differs(OK), result.differs(WAITING))
            failed = own.add("failed", "Failures so far", failed + flag(fails), "count")
            messages = own.text("messages", "Their messages", join(messages, IF(fails, join(" ", result), "")))
            each.append(result)
    failed = scope.add("checks_failed", "Failures in all", failed, "count")
    return Checks(tuple(each), failed, scope.text("checks_messages", "Their messages", messages))


def _guarded(scope: Scope, check: Check) -> Expr:
    """The check's test. Past the settings, it also fails if a single cell that it reads holds text or an error."""
    cells = dict.fromkeys(block for block in check.holds.blocks() if block.shape == (1, 1))
    if check.stage <= Stage.SETTINGS or not cells:
        return check.holds
    return scope.add("holds", f"{check.label} (1 = yes)", IF(all_numbers(*cells), flag(check.holds), 0))


def _input_checks(scope: Scope) -> list[Check]:
    """A check for each kind of input that may be retyped. Inputs with one subject share it."""
    alike = defaultdict(list)
    for block in scope.register.blocks.values():
        if (declared := block.declared) and not declared.fixed and (declared.kind != "text" or declared.choices):
            alike[declared.subject or declared.label].append((block, declared))
    checks = []
    for subject, inputs in alike.items():
        first, declared = inputs[0]
        valid = [
            scope.add(f"{each.key}_valid", f"{each.key} is valid (1 = yes)", _is_valid(each, declared))
            for each, _ in inputs
        ]
        label = f"Input: {subject[0].lower()}{subject[1:]}"
        message = f"{subject} must be {declared.expectation}. {declared.advice}".strip()
        checks.append(Check(first.key, label, AND(*valid), message, Stage.INPUTS))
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
