"""Problems that exist in any number of dimensions, one file each."""

from thalweg.problems.families.problem import FamilyProblem

__all__ = ["FamilyProblem"]
