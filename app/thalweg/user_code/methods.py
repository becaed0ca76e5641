"""Stands between a user's own method and the engine, which trusts that no vector is changed in place.

The built-in methods keep that promise, so they never pass through here.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial, wraps
from typing import Any

from thalweg.core.errors import InputError, Stuck
from thalweg.core.objective import Batch, Objective
from thalweg.core.step import Step
from thalweg.core.text import Text
from thalweg.core.vector import Matrix, Vector, same
from thalweg.user_code.faults import Escape, Misuse, as_array, fault_of, is_built_in
from thalweg.user_code.marks import tidy_explanation

ASKED = Text("the point that f is asked about")
DIRECTION = Text("the direction of a product")
YIELDED = Text("the point that it yields")


class Points:
    """Private copies of a run's points. Equal ones are the same object, which is how cost is counted."""

    def __init__(self, start: Vector) -> None:
        self.row = self._latest = start

    def copy_of(self, given: object, what: Text = ASKED) -> Vector:
        point = as_array(given, self.row.shape, what)
        if same(point, self.row):
            return self.row
        if not same(point, self._latest):
            self._latest = point
        return self._latest


class Lent(Objective):
    """f for a method that may change any array that it gives or gets."""

    def __init__(self, f: Objective, points: Points) -> None:
        self.variables, self.fits_data = f.variables, f.fits_data
        self._f, self._points = f, points

    @property
    def entries(self) -> int:
        return self._f.entries

    def value(self, p: Vector) -> float:
        return self._f.value(self._points.copy_of(p))

    __call__ = value

    def gradient(self, p: Vector) -> Vector:
        return self._f.gradient(self._points.copy_of(p)).copy()

    def value_and_gradient(self, p: Vector) -> tuple[float, Vector]:
        value, g = self._f.value_and_gradient(self._points.copy_of(p))
        return value, g.copy()

    def hessian(self, p: Vector) -> Matrix:
        return self._f.hessian(self._points.copy_of(p))

    def product(self, p: Vector, d: Vector) -> Vector:
        return self._f.product(self._points.copy_of(p), as_array(d, self._points.row.shape, DIRECTION))

    def residuals(self, p: Vector) -> tuple[Vector, Matrix]:
        return self._f.residuals(self._points.copy_of(p))

    def batches(self, size: int) -> Iterator[Batch]:
        return self._f.batches(size)


def guard(kind: Any) -> None:
    """Wrap the class's generators, so that the guard also holds inside a hybrid or a rehearsal."""
    for name, wrap in (("steps", _guarded_steps), ("descend", _guarded_descend)):
        generator = getattr(kind, name, None)
        # A method of another family may happen to have a helper called `descend`.
        inherited = any(name in vars(base) for base in kind.__mro__[1:] if is_built_in(base.__module__))
        if inherited and generator is not None and not hasattr(generator, "guarded"):
            guarded: Any = wraps(generator)(wrap(generator))
            guarded.guarded = True
            setattr(kind, name, guarded)


def _guarded_steps(steps: Callable[..., object]) -> Callable[..., Iterator[Step]]:
    def guarded(self: Any, f: Objective, p: Vector) -> Iterator[Step]:
        points = Points(p)
        return _checked(self.title, points, lambda: steps(self, Lent(f, points), p.copy()))

    return guarded


def _guarded_descend(descend: Callable[..., object]) -> Callable[..., Iterator[Step]]:
    def guarded(self: Any, p: Vector, stages: Iterator[tuple[float, Objective]]) -> Iterator[Step]:
        points = Points(p)
        lent = ((rate, Lent(f, points)) for rate, f in stages)
        return _checked(self.title, points, lambda: descend(self, p.copy(), lent))

    return guarded


def _checked(title: str, points: Points, begin: Callable[[], object]) -> Iterator[Step]:
    try:
        steps = begin()
        if not isinstance(steps, Iterator | list):
            raise Misuse(Text("its steps should yield each point, not return one"))
        yield from _tidy_steps(steps, points)
    except (Stuck, InputError, Escape, OverflowError):
        raise  # These already say what is to become of the run.
    except Exception as error:
        raise fault_of(title, error, ends_run=True) from error


def _tidy_steps(steps: Iterable[Any], points: Points) -> Iterator[Step]:
    for given in steps:
        step = given if isinstance(given, Step) else Step(given)
        point = points.row = points.copy_of(step.point, YIELDED)
        explain = None if step.explain is None else partial(tidy_explanation, step.explain, len(point))
        yield replace(step, point=point, explain=explain)
