"""Finding edges. `declared`, `editions` and `mentions` need no model; `inferred` compares claims."""
