"""Results that a study may ask for. One that is not asked for adds no cell, no sheet and no import."""

from dataclasses import dataclass
from importlib import import_module
from typing import cast

from fourslices.model.extras.part import Part


@dataclass(frozen=True)
class Listed:
    module: str
    field: str
    """The field of a Study that asks for it."""
    block: str
    """A block by which a workbook is known to have it."""

    def load(self) -> Part:
        return cast(Part, import_module(f"{__name__}.{self.module}"))


PARTS = (
    Listed("groups", "group", "group_labels"),
    Listed("compared", "compare", "compared_labels"),
    Listed("planning", "planned", "planned"),
    Listed("looks", "look", "look_labels"),
    Listed("prediction", "next", "predictive_counts"),
    Listed("simulation", "draws", "seed"),
)
