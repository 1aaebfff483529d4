"""Exact nearest neighbours by several routes, which give the same values and ties to the bit."""
