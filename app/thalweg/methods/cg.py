import math
from collections.abc import Callable, Generator, Iterator
from functools import partial
from typing import Any, Literal

from pydantic import Field

from thalweg.core.form_hints import titles
from thalweg.core.marks import Arrow, Mark, Preconditioner, Readout
from thalweg.core.objective import Objective
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Operand, Term, positive_part
from thalweg.core.text import Text
from thalweg.core.vector import Vector, dot, extreme, norm
from thalweg.methods.base import groups
from thalweg.methods.base.conjugacy import conjugacy, conjugate
from thalweg.methods.base.preconditioning import (
    ALONG_Z,
    PreconditionerName,
    preconditioner_from,
    worked_preconditioning,
)
from thalweg.methods.base.search_options import LineSearchMethod, c2_field
from thalweg.methods.base.theory import LinearRate
from thalweg.numerics.line import Line, Trial
from thalweg.numerics.line_search import guess_from, search, worked_move
from thalweg.numerics.preconditioner import preconditioned


# z is M⁻¹g, which with no preconditioner is g.
def polak_ribiere(g: Operand, z: Operand, new_g: Operand, new_z: Operand, d: Operand, Hd: Operand) -> Any:
    return positive_part(new_z.dot(new_g - g) / z.dot(g))


def fletcher_reeves(g: Operand, z: Operand, new_g: Operand, new_z: Operand, d: Operand, Hd: Operand) -> Any:
    return new_z.dot(new_g) / z.dot(g)


def hestenes_stiefel(g: Operand, z: Operand, new_g: Operand, new_z: Operand, d: Operand, Hd: Operand) -> Any:
    y = new_g - g
    return new_z.dot(y) / d.dot(y)


def daniel(g: Operand, z: Operand, new_g: Operand, new_z: Operand, d: Operand, Hd: Operand) -> Any:
    return new_z.dot(Hd) / d.dot(Hd)


BETAS: dict[str, Callable[..., Any]] = {
    beta.__name__: beta for beta in (polak_ribiere, fletcher_reeves, hestenes_stiefel, daniel)
}


class ConjugateGradient(LineSearchMethod):
    """Bend each new direction towards the last, so that on a quadratic it does not undo what the last one gained.

        d₊ = −g₊ + βd
        p ← p + αd₊, with α from a line search

        polak_ribiere      β = max(0, g₊ᵀy / gᵀg), with y = g₊ − g
        fletcher_reeves    β = g₊ᵀg₊ / gᵀg
        hestenes_stiefel   β = g₊ᵀy / dᵀy
        daniel             β = g₊ᵀHd / dᵀHd, with H at the new point

    The default is PR+: the β of Polak and Ribière (1969), kept from going below 0. The others are from Fletcher and
    Reeves (1964), Hestenes and Stiefel (1952) and Daniel (1967). On a quadratic, with exact searches, all four are
    linear CG and their directions are conjugate. Elsewhere only `daniel` makes each direction conjugate to the last,
    in the H at their corner. It restarts with −g₊ only when d₊ does not descend.

    A preconditioner puts z₊ = M⁻¹g₊ in place of g₊ in d₊, and z in place of each gᵀ in β. M is the diagonal of H,
    found anew at each point from products Hd, which are counted.

    On a `quadratic` in three or more dimensions, the exact search gives way to linear CG as in Nocedal and Wright's
    algorithms 5.2 and 5.3, which takes one product Ad a step.
    """

    title = "Conjugate gradients"
    group = groups.SECOND_ORDER
    rank = 40
    aims_at_conjugacy = True

    method: Literal["cg"] = "cg"
    beta: Literal["polak_ribiere", "fletcher_reeves", "hestenes_stiefel", "daniel"] = Field(
        "polak_ribiere",
        description="The formula for β, the share of the last direction that is kept.",
        json_schema_extra=titles(
            polak_ribiere="Polak–Ribière",
            fletcher_reeves="Fletcher–Reeves",
            hestenes_stiefel="Hestenes–Stiefel",
            daniel="Daniel",
        ),
    )
    c2: float = c2_field(0.1)
    preconditioner: PreconditionerName = "none"

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        if f.is_linear_system and self.line_search == "exact":
            p = yield from self._linear_steps(f, p)
        g, M, constants = f.gradient(p), self._scales(f, p), self.constants
        d, beta, last, last_z = -preconditioned(g, M), None, None, g
        while True:
            line = Line(f, p, d)
            found = search(self.line_search, line, guess_from(line, last), constants)
            explain = partial(self._explain, last, last_z, line, found, g, M, beta)
            yield Step(found.point, explain, columns={"alpha": found.t, "beta": (beta or 0.0) if last else math.nan})
            p, last, last_z = found.point, line, preconditioned(line.g, M)
            g, M = _without_rounding(f.gradient(p), line, found), self._scales(f, p)
            z = preconditioned(g, M)
            beta = self._beta(f, p, last.g, last_z, g, z, d)
            d = beta * d - z
            if not _descends(g, d):
                d, beta = -z, None

    def _linear_steps(self, f: Objective, p: Vector) -> Generator[Step, None, Vector]:
        """For as long as A curves upwards. A search, and a g computed afresh, would lose too much to rounding."""
        r, M = f.gradient(p), self._scales(f, p)
        z = last_z = preconditioned(r, M)
        d, beta, last = -z, None, None
        while 0 < (curvature := dot(d, Ad := f.product(p, d))) < math.inf and (rz := dot(r, z)) > 0:
            alpha = rz / curvature
            line, point = partial(Line, f, p, d), p + alpha * d
            explain = partial(self._explain_linear, last, last_z, line, alpha, point, r, M, beta)
            yield Step(point, explain, columns={"alpha": alpha, "beta": math.nan if beta is None else beta})
            p, r, last, last_z = point, r + alpha * Ad, line, z
            z = preconditioned(r, M)
            beta = dot(r, z) / rz
            d = beta * d - z
        return p

    def _explain_linear(
        self, last: partial[Line] | None, last_z: Vector, line: partial[Line], alpha: float, point: Vector, *rest: Any
    ) -> Explanation:
        return self._explain(last() if last else None, last_z, line(), Trial(alpha, point, math.nan, 0.0), *rest)

    def rate_in_theory(self, low: float, high: float) -> LinearRate | None:
        """The bound from Chebyshev's polynomials. A preconditioner would bring a κ of its own."""
        if self.line_search != "exact" or self.preconditioner != "none":
            return None
        root = math.sqrt(high / low)
        return LinearRate((root - 1) / (root + 1), "(√κ − 1)/(√κ + 1)", bound=2, local=False)

    def _scales(self, f: Objective, p: Vector) -> Vector | None:
        return preconditioner_from(self.preconditioner, lambda d: f.product(p, d), len(p))

    def _beta(self, f: Objective, p: Vector, *vectors: Vector) -> float:
        """From the formula's vectors, g first and d last."""
        if extreme(size := norm(vectors[0])):
            # β is the same at any scale, but its parts overflow long before f does.
            vectors = tuple(vector / size for vector in vectors)
        return float(BETAS[self.beta](*vectors, f.product(p, vectors[-1]) if self.beta == "daniel" else None))

    def _explain(
        self,
        last: Line | None,
        last_z: Vector,
        line: Line,
        found: Trial,
        gradient: Vector,
        M: Vector | None,
        kept: float | None,
    ) -> Explanation:
        """`kept` is β, or None at the start and at a restart."""
        f, p, g = line.f, line.p, Term.of("g", gradient)
        rule, z = worked_preconditioning(g, M)
        name = z.symbols.latex
        marks: list[Mark] = [line.probe(found.t), *([] if M is None else [Preconditioner(M)])]
        if last is None:
            summary = Text("The first direction is straight downhill.")
            direction = Equation("d", -z)
            marks.append(Arrow(p, found.point, f"d = −{name}"))
        else:
            multiply, d = f.multiplier(p), Term.of("d", last.d)
            before = Term.of("g_-", last.g), Term.of(f"{name}_-", last_z)
            beta = Equation(r"\beta", BETAS[self.beta](*before, g, z, d, Term.of(r"H \, d", multiply(last.d))))
            if kept is not None and not math.isclose(beta.term.value, kept):
                beta = Equation.given(r"\beta", kept)  # Its parts overflow, so only β itself can be shown.
            rule.append(beta)
            marks.append(Arrow(last.p, p, "d", "memory"))
            if not kept:
                climbs = Text("The bent direction would climb, so start again straight downhill.")
                summary = climbs if kept is None else Text("β is 0, so start again straight downhill.")
                direction = Equation("d_+", -z)
                marks += [Arrow(p, found.point, f"d₊ = −{name}")]
            else:
                if conjugate(multiply, [last.d, line.d], f.epsilon):
                    summary = Text("Add β of the last direction to −g, so that the last step is not undone.")
                else:
                    summary = Text("Add β of the last direction to −g.")
                direction = Equation("d_+", -z + beta.result * d)
                # All three arrows are scaled by α, so that they meet at the next point.
                bend = p - found.t * z.value
                marks += [Arrow(p, bend, f"−{name}", "gradient"), Arrow(bend, found.point, "βd", "memory")]
                marks += [Arrow(p, found.point, "d₊"), Readout(beta.result)]
            marks.append(conjugacy(multiply, last.d, line.d, f.epsilon))
        if M is not None:
            summary = ALONG_Z if not kept else Text("Add β of the last direction to −z, the rescaled gradient.")
        rule += worked_move(self.line_search, f, p, direction, found.t)
        return Explanation(summary, marks, rule, line.explain_trials(found.t))


def _without_rounding(g: Vector, line: Line, found: Trial) -> Vector:
    """At the bottom of a line g has no part along it. Rounding leaves one, which can drown all the rest.

    That happens where one coordinate is 10¹⁵ times as steep as another, as in a fit over frequencies in hertz.
    """
    if abs(found.slope) < -1e3 * line.epsilon * line.start.slope:
        unit = line.d / norm(line.d)
        rest: Vector = g - g.dot(unit) * unit
        rest -= rest.dot(unit) * unit
        if norm(rest) > line.epsilon * norm(g) and abs(g.dot(unit)) > 1e-6 * norm(rest):
            return rest
    return g


def _descends(g: Vector, d: Vector) -> bool:
    """Whether gᵀd < 0. That overflows or underflows long before f does, and is then asked of d's unit vector."""
    return -math.inf < dot(g, d) < 0 or -math.inf < dot(g, d / (norm(d) or 1.0)) < 0
