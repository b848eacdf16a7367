"""The slices' names."""

from fourslices.bayes.slices import SLICES as SLICES


def axis_key(name: str, role: str) -> str:
    """Slice 1 holds the axes, and the other slices repeat them."""
    return f"{role}_grid" if name == "prior" else f"{name}_{role}_axis"
