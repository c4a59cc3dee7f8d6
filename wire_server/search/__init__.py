"""wire_search."""
