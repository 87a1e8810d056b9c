"""The released names of `planter`."""

from tasks_manifest.kit.planter import SEATS, Person, ascii_form
from tasks_manifest.kit.planter import Planter as Cast

__all__ = ["SEATS", "Cast", "Person", "ascii_form"]
