"""A privacy-audited benchmark for agents that learn skills together."""

__version__ = "0.2.0"
