"""Yesterday's posterior as today's prior: the earlier study's own prior, and its counts."""

from dataclasses import replace
from typing import Any

from fourslices.errors import InputError
from fourslices.study.group import FLAT
from fourslices.study.spec import GROUPS, Study


def updated_from(study: Study, earlier: Study, discount: float) -> Study:
    """The earlier study's fixed grid carries over, and so do the groups' names if they have none of their own."""
    if earlier.group or earlier.groups.keys() != study.groups.keys():
        raise InputError("prior_from needs an earlier study with the same groups: one proportion, or two.")
    changes: dict[str, Any] = dict(vars(earlier.prior))
    del changes["shapes"]
    if any(own not in (None, FLAT, earlier.prior.options()[name]) for name, own in study.prior.options().items()):
        raise InputError("prior_from gives the whole prior: remove this study's own prior, or it.")
    labels = [group.label for group in study.groups.values()]
    if len(set(labels)) == 2 and labels[::-1] == [group.label for group in earlier.groups.values()]:
        raise InputError(f"the earlier study has {labels[1]} as its treatment: give the groups in the same roles.")
    for field, (role, old) in zip(GROUPS, earlier.groups.items(), strict=False):
        new = study.groups[role]
        if earlier.prior_table and new.grid not in (None, old.grid):
            raise InputError("the earlier study's prior is a table, so its grid cannot change: remove the grid.")
        successes, trials = (earlier.discount * count for count in old.earlier or (0, 0))
        changes[field] = replace(
            new,
            label=old.label if new.label == (role or "group").title() else new.label,
            prior=old.prior,
            grid=new.grid or (None if study.points and not earlier.prior_table else old.grid),
            earlier=(successes + old.successes, trials + old.trials),
        )
    return replace(study, discount=discount, **changes)
