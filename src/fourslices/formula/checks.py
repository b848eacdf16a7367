"""A workbook's own checks. Each gives OK or its message, even when other cells show errors."""

import math
from collections import defaultdict
from dataclasses import dataclass

from fourslices.formula.expression import Block, Expr
from fourslices.formula.functions import (
    AND,
    COUNT,
    COUNTA,
    IF,
    INT,
    ISNUMBER,
    LOWER,
    OR,
    all_numbers,
    join,
    largest,
    numbers_in,
    smallest,
    sum_of,
)
from fourslices.formula.inputs import Input
from fourslices.formula.scope import Check, Scope, Stage

OK, WAITING = "OK", "Waiting for the checks above"


@dataclass(frozen=True, eq=False)
class Checks:
    each: tuple[Block, ...]
    failed: Block
    messages: Block


def tally(scope: Scope) -> Checks:
    """Check every input against its declaration, and then all that the parts have asked to be checked."""
    checks = [*_input_checks(scope), *scope.register.checks]
    scope = scope.section(
        "Counting the checks", "The checks run in stages, and the first stage that fails is reported."
    )
    stages = sorted({check.stage for check in checks})
    each: list[Block] = []
    before: Checks | None = None
    for stage in stages:
        results = [_result(scope, check, before) for check in checks if check.stage == stage]
        each += results
        count = sum_of(*(result.differs(OK) * 1 for result in results))
        said = join(*(IF(result.equals(OK), "", join(" ", result)) for result in results))
        if before:
            count, said = IF(before.failed > 0, before.failed, count), IF(before.failed > 0, before.messages, said)
        name = "checks" if stage == stages[-1] else f"{stage.name.lower()}_checks"
        failed = scope.add(f"{name}_failed", f"Failures, up to the {stage.name.lower()}", count, "count")
        before = Checks(tuple(each), failed, scope.text(f"{name}_messages", "Their messages", said))
    assert before is not None
    return before


def _result(scope: Scope, check: Check, before: Checks | None) -> Block:
    result = IF(check.holds if check.readable is None else IF(check.readable, check.holds, 0), OK, check.message)
    return scope.text(f"check_{check.key}", check.label, IF(before.failed > 0, WAITING, result) if before else result)


def _input_checks(scope: Scope) -> list[Check]:
    alike: dict[str, list[tuple[Block, Input]]] = defaultdict(list)
    for block in scope.register.blocks.values():
        if (declared := block.declared) and not declared.fixed and (declared.kind != "text" or declared.choices):
            alike[declared.subject or declared.label].append((block, declared))
    checks = []
    for subject, inputs in alike.items():
        (first, declared), blocks = inputs[0], [block for block, _ in inputs]
        message = f"{subject} must be {declared.expectation}. {declared.advice}".strip()
        holds = [_is_valid(block, declared) for block in blocks]
        valid = AND(*holds) if len(holds) > 1 else holds[0]
        checks.append(
            Check(
                first.key,
                f"Input: {subject[0].lower()}{subject[1:]}",
                valid,
                message,
                _readable(blocks, declared),
                Stage.INPUTS,
            )
        )
    return checks


def _readable(blocks: list[Block], declared: Input) -> Expr | None:
    if declared.choices:
        return None
    if blocks[0].shape != (1, 1):
        return sum_of(*map(numbers_in, blocks)).equals(sum(math.prod(block.shape) for block in blocks))
    return COUNT(*blocks).equals(COUNTA(*blocks)) if declared.optional else all_numbers(*blocks)


def _is_valid(block: Block, declared: Input) -> Expr:
    """Whether a table's numbers are whole takes a column of its own, which is left to the table's part."""
    if declared.choices:
        return OR(*(LOWER(block).equals(choice) for choice in declared.choices))
    is_single = block.shape == (1, 1)
    least, most = (block, block) if is_single else (smallest(block), largest(block))
    tests = [
        least > declared.low if declared.open_low else least >= declared.low,
        most < declared.high if declared.open_high else most <= declared.high,
    ]
    if declared.whole and is_single:
        tests.append(block.equals(INT(block)))
    return IF(ISNUMBER(block), AND(*tests), 1) if declared.optional else AND(*tests)
