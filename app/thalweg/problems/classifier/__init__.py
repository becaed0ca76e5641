"""A small neural network that sorts points into classes."""

from thalweg.problems.classifier.problem import ClassifierProblem

__all__ = ["ClassifierProblem"]
