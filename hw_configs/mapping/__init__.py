"""Splits a circuit's populations until each part fits one core, without changing its output."""

from hw_configs.mapping.cores import Core, DoesNotFitError
from hw_configs.mapping.placement import Placement, fit

__all__ = ["Core", "DoesNotFitError", "Placement", "fit"]
