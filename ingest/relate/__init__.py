"""Finding edges, and working out which of them stand."""
