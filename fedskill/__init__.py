"""A privacy-audited benchmark for agents that learn skills together."""

from fedskill import moved

__version__ = "0.2.0"

moved.install()
