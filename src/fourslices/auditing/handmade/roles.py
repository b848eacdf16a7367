"""Decide which table is which slice, from their numbers and from what their formulas read."""

from functools import cache
from itertools import combinations, product

import numpy as np

from fourslices.auditing.handmade.exponents import Counts, fit, likelihood
from fourslices.auditing.handmade.ranges import agreement, mismatch
from fourslices.auditing.handmade.tables import Table
from fourslices.formula.expression import Array
from fourslices.model.slices import SLICES

Slices = dict[str, Table]
_MOST_TABLES = 8
_DOUBT = 0.55
"""The evidence that a table needs before it is taken for a slice at all."""


def is_flat(table: Table) -> bool:
    values = table.body.values
    usual = np.nanmedian(values) if np.isfinite(values).any() else 0
    return bool(
        usual > 0 and mismatch(values, np.zeros(1), np.full(values.shape, usual)).sum() <= max(1, 0.03 * values.size)
    )


def assign(tables: list[Table], given: Counts | None) -> Slices:
    """Score every way of giving these tables, all on one grid, their roles. Any slice may be missing or faulty."""
    tables = [table for table in tables if _could_be_slice(table, tables)][:_MOST_TABLES]
    helper = {table: _is_helper(table, tables) for table in tables}
    flat = {table: is_flat(table) for table in tables}
    whole = {table: _sums_to_one(table) for table in tables}
    tiny = {table: bool(np.nansum(table.body.values) < 0.01) for table in tables}
    parents = {table: _parents(table, tables) for table in tables}

    # A formula that raises proportions to powers has the likelihood inside it, so what else it reads is the prior.
    raised = {parent for table in tables if _has_powers(table) for parent in parents[table]}

    def values(*factors: Table | None) -> Array:
        return np.asarray(
            np.prod(
                [each.body.values for each in factors if each and not flat[each]] or [np.ones(tables[0].body.shape)],
                axis=0,
            )
        )

    @cache
    def binomial(table: Table, prior: Table | None) -> float:
        found = fit(table, values(prior))
        share = found.agreement if found.counts and any(found.counts) else 0
        if given is None:
            return share
        return max(
            0.8 * share,
            *(agreement(table.body, values(prior) * likelihood(table, each)) for each in (given, given.transposed)),
        )

    @cache
    def follows(table: Table, prior: Table | None, before: Table | None) -> float:
        """A forgotten prior must not cost the prior its role."""
        if prior and flat[prior]:
            return follows(table, None, before)
        forgotten = 0.9 * follows(table, None, before) if prior and not helper[prior] else 0
        # The likelihood's rounding, or a fault in it, must not count against the slices after it.
        return max(
            forgotten, 0.9 * binomial(table, prior), agreement(table.body, values(prior, before)) if before else 0
        )

    @cache
    def exactly(table: Table, prior: Table, like: Table) -> float:
        return agreement(table.body, prior.body.values * like.body.values, scaled=False)

    def score(chosen: tuple[Table | None, ...]) -> float:
        prior, like, joint, posterior = chosen
        used = [table for table in chosen if table]
        total = sum(
            0.05 * (tables.index(a) < tables.index(b)) - 2 * (b in parents[a]) for a, b in combinations(used, 2)
        )
        total -= 5 * sum(helper[table] or table in raised for table in chosen[1:] if table)
        if prior:
            total += 0.7 + 0.4 * flat[prior] + 0.2 * whole[prior] - (len(used) == 1) - 0.5 * tiny[prior]
            total -= 0.4 * helper[prior] + 2 * bool(prior and like and prior in parents[like])
        if like:
            total += (
                0.35
                + binomial(like, None)
                - 0.6 * whole[like]
                - flat[like]
                + 0.3 * any(like in parents[each] for each in used)
            )
        if joint:
            total += (
                follows(joint, prior, like)
                - 0.6 * whole[joint]
                - flat[joint]
                + 0.6 * bool(parents[joint] & {prior, like})
            )
            if prior and like:
                total += 0.7 * bool(posterior) + 0.4 * exactly(joint, prior, like)
            total += 0.5 * bool(
                prior and not like and not parents[joint] and posterior and _is_quotient(posterior, prior, joint)
            )
        if posterior:
            total += follows(posterior, None, joint) if joint else follows(posterior, prior, like)
            total += 0.8 * whole[posterior] - 0.1 - flat[posterior] + 0.6 * bool(parents[posterior] & set(used))
        return total - _DOUBT * len(used)

    options = (
        chosen
        for chosen in product([None, *tables], repeat=4)
        if len(used := [table for table in chosen if table]) == len(set(used))
    )
    best = max(options, key=score)
    return {name: table for name, table in zip(SLICES, best, strict=True) if table} if any(best[1:]) else {}


def _is_quotient(posterior: Table, prior: Table, joint: Table) -> bool:
    """Whether the posterior comes straight from this table, with a prior that would have shown if it came after."""
    return not is_flat(prior) and agreement(posterior.body, joint.body.values) > 0.9


def _could_be_slice(table: Table, tables: list[Table]) -> bool:
    """Not a table of differences or of logs, nor a copy of the posterior with all but a subset set to 0."""
    values = table.body.values
    kept = np.nan_to_num(values) != 0
    for other in _parents(table, tables):
        if _sums_to_one(other) and not kept.all() and np.array_equal(values[kept], other.body.values[kept]):
            return False
    return bool((values < 0).mean() < 0.1)


def _is_helper(table: Table, tables: list[Table]) -> bool:
    """A table of 0s and 1s is at most a prior. So is one of a pair that each vary with only one group."""

    def varies(each: Table) -> tuple[bool, ...]:
        values = each.body.values
        return tuple(not np.allclose(values, first, 1e-12, 0) for first in (values[:1], values[:, :1]))

    is_paired = sum(varies(table)) == 1 and any(varies(other) == varies(table)[::-1] for other in tables)
    return is_paired or set(table.body.values.ravel().tolist()) == {0, 1}


def _has_powers(table: Table) -> bool:
    formula = (table.body.live.book.cell(*table.body.typical[0]).formula or "").upper() if table.body.typical else ""
    return formula.count("^") + formula.count("POWER(") + 2 * formula.count("BINOM") >= 4


def _sums_to_one(table: Table) -> bool:
    total = np.nansum(table.body.values)
    return bool(abs(total - 1) < 0.1 or (abs(total - 100) < 1 and not is_flat(table)))


def _parents(table: Table, tables: list[Table]) -> set[Table]:
    return {other for other in tables if other is not table and not table.body.sources.isdisjoint(other.body.addresses)}
