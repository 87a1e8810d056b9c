"""The sweep, with its settings and rosters."""
