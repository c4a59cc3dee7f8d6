"""Edges that local models find by comparing sentences."""
