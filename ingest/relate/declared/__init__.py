"""Edges that need no model: references, editions and mentions of titles."""
