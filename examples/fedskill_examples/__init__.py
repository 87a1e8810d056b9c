"""A strategy, a filter and a family, written against fedskill's public API."""
