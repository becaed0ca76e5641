from collections.abc import Iterator
from functools import partial
from typing import Literal

from pydantic import Field

from thalweg.core.form_hints import slider, titles
from thalweg.core.marks import Mark, Product, Scheme
from thalweg.core.objective import Objective
from thalweg.core.step import Step
from thalweg.core.term import TWO, Equation
from thalweg.core.vector import Vector, norm
from thalweg.methods.base.cg_model import CGModel, InnerCGMethod, Truncation
from thalweg.methods.base.preconditioning import preconditioner_from
from thalweg.methods.base.safeguards import SAFEGUARDS
from thalweg.methods.newton_cg import inner_cg


def hessian_product(f: Objective, p: Vector, g: Vector, scheme: Scheme, epsilon: float | None, d: Vector) -> Vector:
    """Hd at p, where the gradient is g."""
    if scheme == "exact":
        return f.product(p, d)
    if epsilon is None:
        epsilon = default_epsilon(f, scheme, p, d)
    if scheme == "forward":
        return (f.gradient(p + epsilon * d) - g) / epsilon
    return (f.gradient(p + epsilon * d) - f.gradient(p - epsilon * d)) / (2 * epsilon)


def default_epsilon(f: Objective, scheme: Scheme, p: Vector, d: Vector) -> float:
    """The ε at which rounding and truncation roughly balance."""
    power = 1 / 3 if scheme == "central" else 1 / 2
    return float(f.epsilon**power) * (1 + norm(p)) / (norm(d) or 1.0)


class HessianFree(InnerCGMethod):
    """Newton-CG that never forms H: inner CG needs only products Hd, and two gradients give one.

        Hd ≈ (∇f(p + εd) − g) / ε

    Martens (2010), "Deep learning via Hessian-free optimization". As g is known, a forward product costs
    one new gradient. The inner directions are conjugate only as far as the products are accurate, so a poor ε
    spoils them. The diagonal for a preconditioner comes from such products too: n of them at each point up to 100
    dimensions, and above that 12, which give an estimate.
    """

    title = "Hessian-free"
    rank = 60
    uses_model = aims_at_conjugacy = True

    method: Literal["hessian_free"] = "hessian_free"
    product: Scheme = Field(
        "forward",
        description="How Hd is had: from one new gradient, from two, or by exact differentiation.",
        json_schema_extra=titles(forward="Forward difference", central="Central difference", exact="Exact"),
    )
    epsilon: float | None = Field(
        None,
        gt=0,
        description="The nudge ε. Left empty, it balances rounding against truncation.",
        json_schema_extra=slider(1e-20, 1, log=True),
    )

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        safeguard, truncation = SAFEGUARDS[self.safeguard](f, self.constants), Truncation(f, self.inner_steps)
        while True:
            g = f.gradient(p)
            multiply = partial(hessian_product, f, p, g, self.product, self.epsilon)
            M = preconditioner_from(self.preconditioner, multiply, len(p))
            model = CGModel(f, p, g, multiply, inner_cg, truncation, partial(self._explain_product, f, p, g), M)
            s = safeguard.solve(model)  # The legs of inner_cg, until the truncation stops them.
            p = yield from safeguard.move(model, s)  # To p + s, if the safeguard allows.

    def _explain_product(
        self, f: Objective, p: Vector, g: Vector, d: Vector, symbol: str
    ) -> tuple[list[Mark], list[Equation]]:
        marks: list[Mark] = [Product(p, d, self.product, self.epsilon)]
        if self.product == "exact":
            return marks, [Equation.given(rf"H \, {symbol}", f.product(p, d))]
        size = self.epsilon or default_epsilon(f, self.product, p, d)
        epsilon = Equation.given(r"\varepsilon", size)
        if self.product == "forward":
            behind, name, width = g, "g", epsilon.result
        else:
            behind, name, width = f.gradient(p - size * d), rf"\nabla f(p - \varepsilon {symbol})", TWO * epsilon.result
        # The two gradients agree in more digits than are shown, so only their difference can be checked.
        change = Equation.given(
            r"\Delta g", f.gradient(p + size * d) - behind, rf"\nabla f(p + \varepsilon {symbol}) - {name}"
        )
        return marks, [epsilon, change, Equation(rf"H \, {symbol}", change.result / width)]
