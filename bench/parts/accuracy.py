"""Holds a peer to our accuracy, and to no more."""

from collections.abc import Callable

# What the judge asks of a run on a problem of about unit size.
ACCURACY = 2e-8


def loosest_tolerance(error_at: Callable[[float], float], accuracy: float = ACCURACY) -> float:
    """The peer's cheapest tolerance that is accurate enough or, if none is, the cheapest that does its best."""
    errors = {}
    for digits in range(2, 17):
        tolerance = 10.0**-digits
        errors[tolerance] = error_at(tolerance)
        if errors[tolerance] <= accuracy:
            break
    return min(errors, key=errors.__getitem__)
