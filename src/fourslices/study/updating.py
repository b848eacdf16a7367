"""Yesterday's posterior as today's prior: the earlier study's own prior, and its counts."""

from dataclasses import replace
from typing import Any

from fourslices.errors import InputError, option
from fourslices.study.clashes import refuse_clashes
from fourslices.study.spec import Study


def updated_from(study: Study, earlier: Study, discount: Any) -> Study:
    """The study with the earlier one's prior, counts and fixed grid, and its names for groups that have none."""
    inherited = earlier.prior.options()
    own = [name for name, value in study.prior.options().items() if value != inherited.get(name)]
    refuse_clashes(["prior_from", study.group and "group", *own])
    if earlier.group or earlier.groups.keys() != study.groups.keys():
        raise InputError(f"{option('prior_from')} needs an earlier study with the same groups: one proportion, or two.")
    changes = dict(vars(earlier.prior), discount=discount)
    del changes["shapes"]
    labels = {group.label.casefold() for group in earlier.groups.values()}
    for role, old in earlier.groups.items():
        new = study.groups[role]
        if new.label.casefold() in labels - {old.label.casefold()}:
            raise InputError(
                f"the {role} is {new.label!r}, but the earlier study's was {old.label!r}, and their counts would be "
                "pooled. Give the groups in the same roles."
            )
        if earlier.prior_table and (study.points or new.grid not in (None, old.grid)):
            raise InputError(f"{option('prior_from')} gives a table, so its grid cannot change: remove the grid.")
        successes, trials = (earlier.discount * count for count in old.earlier or (0, 0))
        changes[role or "treatment"] = replace(
            new,
            label=old.label if new.label == (role or "group").title() else new.label,
            prior=old.prior,
            grid=new.grid or (None if study.points else old.grid),
            earlier=(successes + old.successes, trials + old.trials),
        )
    return replace(study, **changes)
