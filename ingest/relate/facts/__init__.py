"""Findings that concern one fact, and the rival versions of it."""
