"""One group of a study."""

from dataclasses import dataclass
from typing import Any

from fourslices.errors import InputError, bad, option
from fourslices.study import inputs, spelling
from fourslices.study.beliefs import shapes_from
from fourslices.study.grid import Models, checked_models
from fourslices.study.limits import Options, checked, several

Pair = tuple[float, float]
FLAT = (1.0, 1.0)
GROUPS = ("treatment", "control")


@dataclass(frozen=True)
class Group:
    """One group's counts and beta prior.

    Args:
        successes: How many had the outcome.
        trials: How many there were in all.
        label: The group's name.
        prior: The shapes of its beta prior. The default is flat.
        grid: A Grid, or any list of proportions. Without one, the grid follows the counts.
        above: A value to compare the proportion with.
        earlier: The successes and trials of an earlier study, whose posterior is the prior here.
    """

    successes: int
    trials: int
    label: str = ""
    prior: Pair = FLAT
    grid: Models | None = None
    above: float = 0.5
    earlier: Pair | None = None

    @property
    def failures(self) -> int:
        return self.trials - self.successes

    def __str__(self) -> str:
        return f"{self.successes}/{self.trials}"


def roles_of(axes: int) -> tuple[str, ...]:
    """The roles of the groups on one axis, or on two. One proportion's role is empty."""
    return GROUPS if axes == 2 else ("",)


def key_of(role: str, name: str) -> str:
    """The name of a group's option or cell."""
    return f"{role}_{name}" if role else name


def checked_counts(name: str, counts: object, cells: Any = (inputs.SUCCESSES, inputs.TRIALS)) -> tuple[Any, Any]:
    if isinstance(counts, str):
        counts = spelling.counts(name, counts)
    successes, trials = several(name, counts, "give the successes and the trials.", cells)
    if successes > trials:
        raise bad(name, f"{successes}/{trials}", "successes cannot exceed trials. Give successes first, as in 14/15.")
    return successes, trials


def checked_shapes(name: str, shapes: object) -> Any:
    """A beta prior's two shapes, or text that says what is believed."""
    fix = "give two beta shapes, such as 1,1; or mean=0.3,weight=20; or 50%=0.3,90%=0.5."
    if isinstance(shapes, str) and "=" in shapes:
        shapes = shapes_from(name, shapes, fix)
    return several(name, shapes, fix, (inputs.PRIOR_A, inputs.PRIOR_B))


def checked_group(name: str, group: object) -> Group:
    if not isinstance(group, Group):
        raise bad(name, group, "give a Group, such as Group(14, 15).")
    earlier_cells = inputs.EARLIER_SUCCESSES, inputs.EARLIER_TRIALS
    return Group(
        *checked_counts(name, (group.successes, group.trials)),
        checked(inputs.LABEL, group.label, f"{name} label").strip() or name.title(),
        checked_shapes(f"{name} prior", group.prior),
        None if group.grid is None else checked_models(f"{name} grid", group.grid),
        checked(inputs.ABOVE, group.above, f"{name} above"),
        None if group.earlier is None else checked_counts(f"{name} earlier", group.earlier, earlier_cells),
    )


def group_from(name: str, keys: Options) -> Group:
    """The group with these keys, among which `failures` may stand for `trials`."""
    if "failures" in keys and "successes" in keys:
        trials = sum(checked(inputs.TRIALS, keys[key], f"{name} {key}") for key in ("successes", "failures"))
        if checked(inputs.TRIALS, keys.setdefault("trials", trials)) != trials:
            raise bad(f"{name} trials", keys["trials"], f"successes and failures add to {trials}: make them agree.")
        del keys["failures"]
    if "successes" not in keys or "trials" not in keys:
        raise InputError(
            f"{name} has no counts: give its successes and trials, as in {option('treatment', '14/15')} "
            f"with {option('control', '2/15')}, or for one proportion {option('counts', '10/15')}."
        )
    return Group(**keys)
