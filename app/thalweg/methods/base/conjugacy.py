"""How two directions stand to each other in H."""

import math

from thalweg.core.marks import Readout
from thalweg.core.term import Term
from thalweg.core.text import Text
from thalweg.core.vector import Vector, dot

# The cosine in H up to which directions count as conjugate. Differences of gradients err by less.
CONJUGATE_WITHIN = 1e-6


def conjugacy(old: Vector, H_old: Vector, new: Vector, H_new: Vector) -> Readout:
    """dᵀHd₊, and whether that is zero to within rounding."""
    value = dot(H_old, new)
    scale = math.sqrt(abs(dot(old, H_old))) * math.sqrt(abs(dot(new, H_new)))
    note = Text("conjugate") if abs(value) <= CONJUGATE_WITHIN * scale else Text("not conjugate")
    return Readout(Term.of(r"d^{\top} H \, d_+", value), note)
