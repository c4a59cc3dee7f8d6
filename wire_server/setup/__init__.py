"""Connecting the server to Claude's clients, and checking that everything it needs is in order."""
