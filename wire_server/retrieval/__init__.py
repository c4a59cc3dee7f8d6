"""Answering from a snapshot: search, navigate, explore."""
