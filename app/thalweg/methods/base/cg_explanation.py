"""How inner CG explains a step, and each of its legs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from thalweg.core.marks import Arrow, Mark, Preconditioner, Quadratic, Readout, Trail
from thalweg.core.step import Explanation
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Multiply, Vector, norm
from thalweg.methods.base.conjugacy import conjugacy, conjugate
from thalweg.methods.base.preconditioning import worked_preconditioning
from thalweg.methods.base.quadratic_model import QuadraticModel, shifted
from thalweg.numerics.preconditioner import preconditioned
from thalweg.numerics.truncation import Descent, Leg

# Only so many legs are drawn, so that memory stays linear in n.
DRAWN_LEGS = 12
TO_THE_EDGE = r"\text{as far as the edge}"

# How Hd was estimated, from d and its symbol. The last line defines it.
ExplainDifference: TypeAlias = Callable[[Vector, str], tuple[list[Mark], list[Equation]]]


@dataclass(frozen=True)
class InnerPath:
    """One walk across a model, with its first `legs`."""

    model: QuadraticModel
    multiply: Multiply
    explain_difference: ExplainDifference | None
    descent: Descent
    legs: list[Leg]
    damping: float
    M: Vector | None
    letter: str

    def explain(self) -> Explanation:
        p, descent = self.model.p, self.descent
        taken = self.legs[: descent.count + descent.at_boundary]
        marks: list[Mark] = [Trail([p + leg.s for leg in taken] + [p + descent.s], Text("inner CG"))]
        if self.damping:
            marks.insert(0, Quadratic(p, self.model.g, shifted(self.multiply, self.damping), Text("damped model")))
        if self.M is not None:
            marks.append(Preconditioner(self.M))
        if len(taken) > 1:
            marks.append(self._conjugacy(*taken[:2]))
        if descent.at_boundary:
            summary = Text("Inner CG meets the edge of the region on leg {count}.", count=descent.count + 1)
        elif descent.count == descent.tried:
            summary = Text("Inner CG crosses the model in {legs}.", legs=self._counted(taken))
        else:
            summary = Text("Inner CG stops after {legs}: the next would find no bottom.", legs=self._counted(taken))
        if self.letter == "G":
            summary = Text("{solve} G stands in for H.", solve=summary)
        return Explanation(summary, marks, [Equation.given("s", descent.s, r"\text{inner CG}")], self._parts())

    def explain_fallback(self, stretch: float) -> Explanation:
        summary = Text("Inner CG finds no bottom on the model, so head straight downhill.")
        g = Term.of("g", self.model.g)
        rule = [Equation("s", -g)]
        if stretch != 1:
            summary = Text("{fallback} −g itself would barely move, so stretch it by τ.", fallback=summary)
            tau = Equation.given(r"\tau", stretch)
            rule = [tau, Equation("s", -(tau.result * g))]
        return Explanation(summary, [], rule, self._parts())

    def _true_product(self, d: Vector) -> Vector:
        """Legs are always conjugate by the products that made them, however wrong those are."""
        return self.model.f.product(self.model.p, d) if self.explain_difference else self.multiply(d)

    def _conjugate(self, legs: list[Leg]) -> bool:
        return conjugate(self._true_product, [leg.d for leg in legs], self.model.f.epsilon)

    def _conjugacy(self, before: Leg, leg: Leg) -> Readout:
        multiply = shifted(self._true_product, self.damping)
        return conjugacy(multiply, before.d, leg.d, self.model.f.epsilon, self.damping > 0, self.letter)

    def _counted(self, taken: list[Leg]) -> Text:
        if (count := self.descent.count) == 1:
            return Text("1 leg")
        if 1 < count == len(taken) and self._conjugate(taken):
            return Text("{count} conjugate legs", count=count)
        return Text("{count} legs", count=count)

    def _parts(self) -> list[Callable[[], Explanation]]:
        return [partial(self._explain_leg, i + 1) for i in range(len(self.legs))]

    def _worked_leg(self, legs: list[Leg]) -> tuple[list[Mark], list[Equation], Term]:
        """The lines up to the last leg's product, which ends them, and its direction."""
        leg, r = legs[-1], Term.of("r", legs[-1].r)
        rule, z = worked_preconditioning(r, self.M, self.damping > 0, self.letter)
        if len(legs) == 1:
            first = Equation("r", Term.of("g", self.model.g))
            if leg.s.any():
                matrix = rf"({self.letter} + \lambda I)" if self.damping else self.letter
                first = Equation("r", first.term + Term.of(rf"{matrix} \, s", leg.r - self.model.g))
            rule = [first, *rule, Equation("d", -z)]
        else:
            d, Hd = (
                Term.of("d", legs[-2].d),
                Term.of(r"\gamma" if self.damping else rf"{self.letter} \, d", legs[-2].Hd),
            )
            beta = Equation(r"\beta", z.dot(Hd) / d.dot(Hd))
            rule += [beta, Equation("d_+", -z + beta.result * d)]
        symbol = rule[-1].name
        d, marks = Term.of(symbol, leg.d), list[Mark]()
        if self.explain_difference:
            marks, product = self.explain_difference(leg.d, symbol)
        else:
            product = [Equation.given(rf"{self.letter} \, {symbol}", leg.Hd - self.damping * leg.d)]
        if self.damping:
            name = symbol.replace("d", r"\gamma")
            product.append(Equation(name, product[-1].result + Term.of(r"\lambda", self.damping) * d))
        return marks, [*rule, *product], d

    def _explain_leg(self, count: int) -> Explanation:
        p, descent, legs = self.model.p, self.descent, self.legs[:count]
        leg, (marks, rule, d) = legs[-1], self._worked_leg(legs)
        s, r, Hd, here = Term.of("s", leg.s), Term.of("r", leg.r), rule[-1].result, p + leg.s
        marks.append(Trail([p + each.s for each in legs]))
        if count > 1:
            marks += [Arrow(p + legs[-2].s, here, "d", "memory"), self._conjugacy(*legs[-2:])]
        name = "d₊" if count > 1 else "d = −z" if self.M is not None else "d = −r" if leg.s.any() else "d = −g"
        bend = Equation(r"\kappa", d.dot(Hd) / d.dot(d))
        if not bend.term.value > 0:
            marks.append(Readout(bend.term, Text("not positive")))
        if count > descent.count and descent.at_boundary:
            reach = Equation.given(r"\tau", norm(descent.s - leg.s) / (norm(leg.d) or 1.0), TO_THE_EDGE)
            marks.append(Arrow(here, p + descent.s, name))
            summary = Text("Inner step {count}: the model falls all the way to the edge, so stop there.", count=count)
            return Explanation(summary, marks, [*rule, reach, Equation("s_+", s + reach.result * d)])
        if count > descent.count:
            length = norm(leg.s) or 0.1 * (1 + norm(p))
            marks.append(Arrow(here, here + leg.d * (length / (norm(leg.d) or 1.0)), name, "aside"))
            summary = Text("Inner step {count}: the model has no bottom along this direction.", count=count)
            return Explanation(summary, marks, [*rule, bend])
        alpha = Equation(r"\alpha", -(d.dot(r) / d.dot(Hd)))
        move = Equation("s_+", s + alpha.result * d)
        end = p + move.term.value
        if count > 1:
            tip = here - alpha.term.value * preconditioned(leg.r, self.M)
            marks += [Arrow(here, tip, "−r" if self.M is None else "−z", "gradient"), Arrow(tip, end, "βd", "memory")]
        marks.append(Arrow(here, end, name))
        if not bend.term.value > 0:
            summary = Text("Inner step {count}: the model curves down here, so this leg climbs.", count=count)
        elif count == 1 and leg.s.any():
            summary = Text("Inner step 1: from near the last step's solution, to the model's lowest point on a line.")
        elif count == 1 and self.M is not None:
            summary = Text("Inner step 1: along the rescaled gradient, to the model's lowest point on that line.")
        elif count == 1:
            summary = Text("Inner step 1: straight downhill, to the model's lowest point on that line.")
        elif self._conjugate(legs[-2:]):
            summary = Text("Inner step {count}: along a direction conjugate to the last.", count=count)
        else:
            summary = Text(
                "Inner step {count}: along a direction that is not conjugate in {matrix} to the last.",
                count=count,
                matrix=self.letter,
            )
        return Explanation(summary, marks, [*rule, alpha, move, Equation("r_+", r + alpha.result * Hd)])
