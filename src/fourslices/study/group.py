"""One group of a study."""

from dataclasses import dataclass

from fourslices.errors import bad
from fourslices.study import inputs
from fourslices.study.grid import Models, checked_models
from fourslices.study.limits import checked, sequence, writable

FLAT = (1.0, 1.0)
GROUPS = ("treatment", "control")


def roles_of(axes: int) -> tuple[str, ...]:
    """The roles of the groups on one axis, or on two. One proportion's role is empty."""
    return GROUPS if axes == 2 else ("",)


def key_of(role: str, name: str) -> str:
    """The name of a group's option or cell."""
    return f"{role}_{name}" if role else name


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
    prior: tuple[float, float] = FLAT
    grid: Models | None = None
    above: float = 0.5
    earlier: tuple[float, float] | None = None

    @property
    def failures(self) -> int:
        return self.trials - self.successes

    def __str__(self) -> str:
        return f"{self.successes}/{self.trials}"


def checked_counts(name: str, successes: object, trials: object) -> tuple[int, int]:
    counts = checked(inputs.SUCCESSES, successes, f"{name} successes"), checked(inputs.TRIALS, trials, f"{name} trials")
    if counts[0] > counts[1]:
        raise bad(name, "{}/{}".format(*counts), "successes cannot exceed trials. Give successes first, as in 14/15.")
    return counts


def checked_shapes(name: str, shapes: object) -> tuple[float, float]:
    a, b = sequence(name, shapes, "give two beta shapes, such as 1,1.", 2)
    return checked(inputs.PRIOR_A, a, f"a shape of the {name}"), checked(inputs.PRIOR_B, b, f"a shape of the {name}")


def checked_group(name: str, group: object) -> Group:
    if not isinstance(group, Group):
        raise bad(name, group, "give a Group, such as Group(14, 15).")
    earlier = None
    if group.earlier is not None:
        field = f"{name} earlier"
        successes, trials = sequence(field, group.earlier, "give the earlier successes and trials.", 2)
        earlier = checked(inputs.EARLIER_SUCCESSES, successes, field), checked(inputs.EARLIER_TRIALS, trials, field)
        if successes > trials:
            raise bad(field, group.earlier, "successes cannot exceed trials.")
    return Group(
        *checked_counts(name, group.successes, group.trials),
        writable(f"{name} label", group.label, 60).strip() or name.title(),
        checked_shapes(f"{name} prior", group.prior),
        None if group.grid is None else checked_models(f"{name} grid", group.grid),
        checked(inputs.ABOVE, group.above, f"{name} above"),
        earlier,
    )
