"""Units of measure: their names, amounts in two of them, and the facts that a text calls for."""

from .names import unit_named, units_named
from .table import Unit

__all__ = ["Unit", "unit_named", "units_named"]
