"""Functions typed as text."""

from thalweg.problems.formula.problem import FormulaProblem

__all__ = ["FormulaProblem"]
