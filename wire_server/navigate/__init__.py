"""wire_navigate, and the graph in other programs' formats."""
