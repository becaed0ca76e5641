"""The judge of a run with a regulariser and no constraints."""

import math
from dataclasses import replace

import numpy as np

from thalweg.core.errors import Stuck
from thalweg.core.vector import Vector
from thalweg.user_code.faults import MethodFault
from thalweg.verdicts import digits, verdict
from thalweg.verdicts.judge import ARRIVED, CREEPING, NEARLY_ARRIVED, ZERO, Judge
from thalweg.verdicts.kinks import break_at
from thalweg.verdicts.local_model import LocalModel
from thalweg.verdicts.regularised import Mask, held_point
from thalweg.verdicts.surroundings import Surroundings
from thalweg.verdicts.verdict import Verdict


class RegularisedJudge(Judge):
    """Away from the regulariser's kinks it is the usual judge."""

    def stuck(self, cause: Stuck) -> Verdict:
        return (None if isinstance(cause, MethodFault) else self._on_kink(NEARLY_ARRIVED)) or super().stuck(cause)

    def cut_short(self, ending: Verdict) -> Verdict:
        return self._on_kink(ARRIVED) or super().cut_short(ending)

    def _look(self) -> Verdict | None:
        return self._on_kink(ARRIVED, ZERO) or super()._look()

    def _cycled(self, period: int) -> Verdict:
        return self._on_kink(ARRIVED) or super()._cycled(period)

    def _model_if_near(self) -> LocalModel | None:
        if not self._zeros(ARRIVED).any():
            return super()._model_if_near()
        self._look_below = self._run.gradient_norm / 3
        return None

    def _arrival(
        self, model: LocalModel, share: float, zero: float = math.inf, around: Surroundings | None = None
    ) -> Verdict | None:
        return None if self._zeros(ARRIVED).any() else super()._arrival(model, share, zero, around)

    def _on_break(self, around: Surroundings) -> Verdict | None:
        """Exactly on the regulariser's kink the subgradient shows a way on, so only one of f's own can hold a run."""
        f, p = self._run.f, self._run.p
        exact, near = self._zeros(0.0), self._zeros(CREEPING)
        if exact.any() and (exact == near).all() and not break_at(replace(around, f=f.smooth), p, CREEPING):
            return None
        return super()._on_break(around)

    def _reach(self, share: float) -> Vector:
        return np.asarray(share * self._run.covered())

    def _zeros(self, share: float) -> Mask:
        assert self._run.f.regulariser
        return self._run.f.regulariser.on_kink(self._run.p, self._reach(share))

    def _on_kink(self, share: float, zero: float = math.inf) -> Verdict | None:
        run = self._run
        if not math.isfinite(run.value + run.gradient_norm):
            return None
        around = run.surroundings()
        found = held_point(around, self._reach(share))
        if not (found and self._is_at(found, around, share) and (share > ARRIVED or digits.agrees(run.p, found, zero))):
            return None
        return verdict.with_zeros(self._reached(found, around), found.point, run.f.variables)
