"""A vector for each entry."""
