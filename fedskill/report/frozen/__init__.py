"""The report of a run under the frozen protocol: the tables and figures of the three evolvers' papers."""
