"""The Python interface: `run`, `serve` and the result that they give."""
