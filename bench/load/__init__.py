"""A class against one server, on loopback: python -m bench.load --seed N [trials…]

A package, because `python -m bench` takes every module beside it for a comparison.
"""
