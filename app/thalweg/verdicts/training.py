"""Judges for runs that have noise, and for networks."""

from thalweg.core.errors import NoDerivative, Stuck
from thalweg.core.objective import Objective
from thalweg.core.step import Step
from thalweg.core.text import Text, number, step_count
from thalweg.core.vector import EPSILON, Vector
from thalweg.methods.base.method import Method
from thalweg.user_code.faults import MethodFault
from thalweg.verdicts import runaway, verdict
from thalweg.verdicts.judge import AT_REST, Judge
from thalweg.verdicts.local_model import FORMED_DIMENSIONS, LocalModel
from thalweg.verdicts.regularised_judge import RegularisedJudge
from thalweg.verdicts.verdict import Verdict

# Up to here products are cheap enough to examine the curvature of a network in double precision.
FEW_ENTRIES = 10_000


class NoisyJudge(Judge):
    """Noise moves a run off any point that it reaches, so it has not arrived until its steps have died away."""

    def _look(self) -> Verdict | None:
        return None

    def cut_short(self, ending: Verdict) -> Verdict:
        run = self._run
        if self._repeats:
            return self.stuck(AT_REST)
        # A few steps can grow steadily by chance, so only a run that is far out has run away.
        if runaway.running_away(run, 2) or runaway.has_strayed(run):
            return self._ran_away()
        return verdict.above_start(ending) if run.value > run.first_value else ending


class NetworkJudge(Judge):
    """A network that separates its data has no minimum: its loss only tends to 0 as its weights grow."""

    def observe(self, p: Vector, value: float, g: Vector, gradient_norm: float, step: Step) -> Verdict | None:
        if ending := super().observe(p, value, g, gradient_norm, step):
            return ending
        run, epsilon = self._run, self._run.f.epsilon
        scale = min(run.first_value, run.f.null_loss)
        # A loss that can be negative may pass through 0, but not with so small a gradient.
        if 0 <= value < epsilon * scale and gradient_norm <= 1e3 * epsilon * run.steepest:
            message = Text(
                "Fitted the data in {steps}: the loss is {value}, a rounding error beside its first value.",
                steps=step_count(run.row),
                value=number(value, 2),
            )
            return Verdict("flat", message)
        return None


class LargeNetworkJudge(NetworkJudge):
    """It goes by the rows alone. Telling the kind of a point would take thousands of products, and seldom succeed."""

    def _look(self) -> Verdict | None:
        return None

    def _held(self, share: float) -> Verdict | None:
        return None

    def _cycled(self, period: int) -> Verdict:
        return verdict.cycle(self._run.row, period)

    def _model_if_near(self) -> LocalModel | None:
        return None

    def stuck(self, cause: Stuck) -> Verdict:
        run = self._run
        if isinstance(cause, NoDerivative):
            return verdict.undefined(run.row, cause.reason)
        if not run.has_fallen and runaway.is_far(run):
            return self._ran_away()
        if isinstance(cause, MethodFault) or not run.is_level:
            return verdict.stalled(run.row, cause.reason)
        message = Text(
            "Stopped after {steps}, where ‖g‖ is only {size}. The curvature of so large a network is not examined.",
            steps=step_count(run.row),
            size=number(run.gradient_norm, 2),
        )
        return Verdict("flat", message)

    def cut_short(self, ending: Verdict) -> Verdict:
        run = self._run
        return verdict.above_start(ending) if run.value > run.first_value else ending


def judge_for(f: Objective, method: Method, start: Vector) -> Judge:
    if f.is_network and len(start) > FORMED_DIMENSIONS and (f.entries > FEW_ENTRIES or f.epsilon > EPSILON):
        return LargeNetworkJudge(f, start, method.needs_gradient)
    kind = NoisyJudge if method.adds_noise(f) else NetworkJudge if f.is_network else Judge
    kind = RegularisedJudge if f.regulariser and kind is Judge else kind
    return kind(f, start, method.needs_gradient)
