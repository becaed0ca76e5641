"""What a run has spent, and how to stop one when it has spent enough."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from thalweg.core.objective import Objective
from thalweg.runs.driver import Driver
from thalweg.runs.result import Column, Cost


@dataclass(frozen=True)
class Prices:
    """The exchange rate: what one of each evaluation counts as, in gradients."""

    values: float
    gradients: float
    hessians: float
    products: float


def prices(dimension: int) -> Prices:
    """Reverse-mode differentiation gives g for about two values, Hd for about one more g, and H as n products."""
    return Prices(values=0.5, gradients=1, hessians=dimension, products=1)


def in_gradients(cost: Cost, dimension: int) -> Column:
    """The whole cost at each row."""
    return np.asarray(sum(price * getattr(cost, name) for name, price in vars(prices(dimension)).items()))


def advance_within(driver: Driver, f: Objective, work: float, seconds: float) -> Iterator[tuple[()]]:
    """Advance a run on f until it ends or has used up that much `Work`, with a pause every so many `seconds`.

    The row at which it stops does not depend on the machine's speed. A run that is stopped has no verdict.
    """
    affordable, spent = work / f.work.gradient, 0.0
    # So few rows that they are affordable even if each takes thousands of gradients.
    first = 1 + int(min(affordable / 1e4, 200))
    while driver.verdict is None and spent < affordable:
        rows = driver.row_count
        # Half of what is left at the cost per row so far, and not too many at once, since that cost may rise.
        goal = rows + int(min(4 * rows, rows * (affordable - spent) / (2 * spent))) if rows else first
        while driver.verdict is None and driver.row_count <= goal:
            driver.advance(seconds, goal)
            yield ()
        if driver.verdict is not None:
            return
        last = driver.rows(driver.row_count - 1).cost
        # The driver itself takes a gradient at each row.
        spent = driver.row_count + float(in_gradients(last, len(f.variables))[0])
