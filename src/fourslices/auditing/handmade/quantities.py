"""What can be read from a posterior, whether it is a slice, a set of draws or a pair of curves."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy

from fourslices.formula.expression import Array

VARIABLES: dict[str, tuple[str, Callable[[Any, Any], Any]]] = {
    "p": ("the proportion", lambda t, c: t),
    "t": ("treatment", lambda t, c: t),
    "c": ("control", lambda t, c: c),
    "t-c": ("treatment minus control", lambda t, c: t - c),
    "c-t": ("control minus treatment", lambda t, c: c - t),
    "ABS(t-c)": ("the size of the difference", lambda t, c: abs(t - c)),
    "t/c": ("treatment over control", lambda t, c: t / c),
    "t/c-1": ("the lift", lambda t, c: t / c - 1),
}
"""By formula: the words for each, and its values."""
SIGNS = {">": "above", ">=": "at least", "=": "equal to", "<=": "at most", "<": "below", "<>": "other than"}
MIRRORED = {">": "<", ">=": "<=", "=": "=", "<=": ">=", "<": ">", "<>": "<>"}
_ORDERS = {">": [1], ">=": [0, 1], "=": [0], "<=": [-1, 0], "<": [-1], "<>": [-1, 1]}
_TIE = 1e-9


@dataclass(frozen=True)
class Condition:
    variable: str
    sign: str
    bound: float

    def holds(self, t: Array, c: Array) -> Array:
        if self.variable.startswith("t/c"):
            lead = t - (self.bound + (self.variable != "t/c")) * c
        else:
            lead = VARIABLES[self.variable][1](t, c) - self.bound
        order, wanted = np.sign(lead) * (abs(lead) > _TIE), _ORDERS[self.sign]
        return np.asarray((order == wanted[0]) | (order == wanted[-1]))

    def __str__(self) -> str:
        if self.variable in ("t-c", "c-t") and not self.bound:
            return f"treatment is {SIGNS[self.sign if self.variable == 't-c' else MIRRORED[self.sign]]} control"
        return f"{VARIABLES[self.variable][0]} is {SIGNS[self.sign]} {self.bound:g}"


@dataclass(frozen=True)
class Quantity:
    """`share` is a quantile's tail, or an interval's level."""

    statistic: str
    variable: str = ""
    conditions: tuple[Condition, ...] = ()
    share: float = 0
    slice: str = "posterior"

    def __str__(self) -> str:
        whose = "" if self.slice == "posterior" else f"{self.slice} "
        if self.conditions:
            event = " and ".join(map(str, self.conditions))
            if self.statistic == "probability":
                return f"the {whose}probability that {event}"
            return f"the {whose}{self.statistic} where {event}"
        what = f"{100 * self.share:.4g}% point" if self.statistic == "quantile" else self.statistic
        return f"the {whose}{what}" + (f" of {VARIABLES[self.variable][0]}" if self.variable else "")


@dataclass(frozen=True)
class Discrete:
    """A row for each model or draw, and a column for each scenario. With one proportion, `c` is `t`."""

    t: Array
    c: Array
    weights: Array
    is_drawn: bool = False

    def of(self, quantity: Quantity) -> Array:
        """NaN where it has no such quantity."""
        weights = self.weights
        for condition in quantity.conditions:
            weights = weights * condition.holds(self.t, self.c)
        if quantity.statistic == "probability":
            return np.asarray(weights.sum(0))
        if quantity.statistic == "count":
            return np.asarray(weights.sum(0) * len(weights))
        if quantity.statistic == "largest probability":
            return np.asarray(weights.max(0))
        if not quantity.variable:
            return np.full(weights.shape[1], np.nan)
        values = np.broadcast_to(VARIABLES[quantity.variable][1](self.t, self.c), weights.shape)
        mean = (values * self.weights).sum(0)
        squares = ((values - mean) ** 2 * weights).sum(0) * (len(values) / (len(values) - 1) if self.is_drawn else 1)
        scenarios = np.arange(weights.shape[1])
        match quantity.statistic:
            case "mean":
                return np.asarray((values * weights).sum(0))
            case "mean square":
                return np.asarray((values**2 * weights).sum(0))
            case "variance":
                return np.asarray(squares)
            case "standard deviation":
                return np.asarray(np.sqrt(squares))
            case "quantile":
                return self._quantile(values, quantity.share)
            case "content":
                low, high = (self._quantile(values, (1 + side * quantity.share) / 2) for side in (-1, 1))
                return np.asarray((weights * (values > low - _TIE) * (values < high + _TIE)).sum(0))
            case "likeliest model's value":
                return np.asarray(values[weights.argmax(0), scenarios])
            case "mode" if not self.is_drawn:
                distinct, places = np.unique(values[:, 0].round(9), return_inverse=True)
                return np.asarray(distinct[[np.bincount(places, column).argmax() for column in weights.T]])
        return np.full(weights.shape[1], np.nan)

    def _quantile(self, values: Array, share: float) -> Array:
        """The smallest value whose cumulative probability reaches the share."""
        if self.is_drawn:
            return np.asarray(np.quantile(values, share, axis=0))
        order = values.argsort(0)
        short = (np.take_along_axis(self.weights, order, 0).cumsum(0) < share - 1e-12).sum(0, keepdims=True)
        return np.take_along_axis(np.take_along_axis(values, order, 0), short.clip(0, len(values) - 1), 0).ravel()


@dataclass(frozen=True)
class Curves:
    """`shapes` has the shape (groups, 2, scenarios), the treatment first."""

    shapes: Array

    def of(self, quantity: Quantity) -> Array:
        variables = {quantity.variable, *(each.variable for each in quantity.conditions)} - {""}
        unknown = np.full(self.shapes.shape[2], np.nan)
        if variables <= {"t-c", "c-t"} and variables:
            return self._of_difference(quantity, unknown)
        if len(variables) != 1 or not variables <= {"p", "t", "c"}:
            return unknown
        a, b = self.shapes[int("c" in variables)]
        low = max((each.bound for each in quantity.conditions if each.sign in (">", ">=", "=")), default=0)
        high = min((each.bound for each in quantity.conditions if each.sign in ("<", "<=", "=")), default=1)
        variance = a * b / (a + b) ** 2 / (a + b + 1)
        match quantity.statistic:
            case "probability" if low < high:
                return np.asarray(scipy.special.betainc(a, b, high) - scipy.special.betainc(a, b, low))
            case "density":
                return np.asarray(
                    np.exp(
                        scipy.special.xlogy(a - 1, low)
                        + scipy.special.xlog1py(b - 1, -low)
                        - scipy.special.betaln(a, b)
                    )
                )
            case "quantile":
                return np.asarray(scipy.special.betaincinv(a, b, quantity.share))
        found = {"mean": a / (a + b), "variance": variance, "standard deviation": np.sqrt(variance)}
        found |= {"mode": (a - 1) / (a + b - 2), "first shape": a, "second shape": b}
        return unknown if quantity.conditions else np.asarray(found.get(quantity.statistic, unknown))

    def _of_difference(self, quantity: Quantity, unknown: Array) -> Array:
        if quantity.statistic == "probability" and len(quantity.conditions) == 1:
            (condition,) = quantity.conditions
            first, second = self.shapes if condition.variable == "t-c" else self.shapes[::-1]
            points = scipy.special.betaincinv(first[0], first[1], (np.arange(400)[:, None] + 0.5) / 400)
            above = scipy.special.betainc(second[0], second[1], (points - condition.bound).clip(0, 1)).mean(0)
            return np.asarray({">": above, "<": 1 - above}.get(condition.sign[0], unknown))
        t, c = (self.of(replace(quantity, variable=each)) for each in "tc")
        found = {
            "mean": t - c if quantity.variable == "t-c" else c - t,
            "variance": t + c,
            "standard deviation": np.hypot(t, c),
        }
        return unknown if quantity.conditions else found.get(quantity.statistic, unknown)
