from collections.abc import Iterator
from functools import partial
from typing import Literal

from pydantic import Field

from thalweg.core.marks import Mark, Product, Scheme
from thalweg.core.objective import Objective
from thalweg.core.options import slider
from thalweg.core.step import Step
from thalweg.core.term import Equation, Term
from thalweg.core.vector import Vector, norm
from thalweg.methods.base.cg_model import CGModel, InnerCGFamily, inner_limits
from thalweg.methods.base.safeguards import SAFEGUARDS
from thalweg.numerics.products import default_epsilon, product


class HessianFree(InnerCGFamily):
    """Newton-CG that never forms H: inner CG needs only products Hd, and two gradients give one.

        Hd ≈ (∇f(p + εd) − g) / ε

    Martens (2010), "Deep learning via Hessian-free optimization". As g is known, a forward product costs
    one new gradient.
    """

    title = "Hessian-free"
    rank = 60

    method: Literal["hessian_free"] = "hessian_free"
    product: Scheme = Field(
        "forward", description="How Hd is had: from one new gradient, from two, or by exact differentiation."
    )
    epsilon: float | None = Field(
        None,
        gt=0,
        description="The nudge ε. Left empty, it balances rounding against truncation.",
        json_schema_extra=slider(1e-20, 1, log=True),
    )

    def steps(self, f: Objective, p: Vector) -> Iterator[Step]:
        safeguard, first_slope = SAFEGUARDS[self.safeguard](f), None
        while True:
            model = DifferenceModel(self, f, p, first_slope)
            first_slope = first_slope or norm(model.g)
            p = yield from safeguard.move(model, safeguard.solve(model))


class DifferenceModel(CGModel):
    def __init__(self, method: HessianFree, f: Objective, p: Vector, first_slope: float | None) -> None:
        g = f.gradient(p)
        multiply = partial(product, f, p, g, method.product, method.epsilon)
        super().__init__(p, g, multiply, inner_limits(f, g, first_slope, method.inner_steps))
        self._method, self._f = method, f

    def explain_product(self, d: Vector, gamma: Vector, symbol: str) -> tuple[list[Mark], list[Equation]]:
        scheme, given = self._method.product, self._method.epsilon
        marks: list[Mark] = [Product(self.p, d, scheme, given)]
        if scheme == "exact":
            return marks, super().explain_product(d, gamma, symbol)[1]
        size = given or default_epsilon(scheme, self.p, d)
        epsilon = Equation.given(r"\varepsilon", size)
        if scheme == "forward":
            behind, width, name = self.g, epsilon.result, "g"
        else:
            behind, name = self._f.gradient(self.p - size * d), rf"\nabla f(p - \varepsilon {symbol})"
            width = Term.constant(2) * epsilon.result
        # The two gradients agree in more digits than are shown, so only their difference can be checked.
        change = Equation.given(
            r"\Delta g", self._f.gradient(self.p + size * d) - behind, rf"\nabla f(p + \varepsilon {symbol}) - {name}"
        )
        return marks, [epsilon, change, Equation(rf"H \, {symbol}", change.result / width)]
