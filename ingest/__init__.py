"""Builds a container: discover, read, chunk, store, embed, relate."""
