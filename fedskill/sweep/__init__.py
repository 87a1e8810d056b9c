"""From options to cells, and from a cell to its record. It needs no pytest."""
