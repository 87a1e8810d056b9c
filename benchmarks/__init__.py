"""Measurements, each a ratio within one run or a figure beside its target. See docs/figures.md."""

Line = tuple[str, str, str]
"""A measure, its figure and its target."""
