"""Errors, ids, settings, processes, and where heavy work runs."""
