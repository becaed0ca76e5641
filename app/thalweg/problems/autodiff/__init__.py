"""Automatic differentiation: a graph of primitive operations, its derivatives, and a compiler for it."""
