"""Thalweg beside its peers: python -m bench --seed N [names…]

Each module in this folder is one comparison, and is found by itself. It offers `measure(seed)`, which yields
`bench.parts.table.Row`s. What they share is in `parts/`.
"""
