"""Packs the engine for a browser: Pyodide, the libraries and Thalweg's own modules."""
