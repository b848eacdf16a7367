"""Numbers to compute an expression with."""

import itertools

import numpy as np

from fourslices.formula.expression import Block

_COUNT = itertools.count()


def given(numbers):
    """A block of numbers, in any shape that broadcasts."""
    table = np.atleast_2d(np.asarray(numbers, float))
    return Block(f"given_{next(_COUNT)}", "", "number", table.shape[-2:], constant=table)
