"""Whether a scene meets its challenge: a minimum within the view's budget of gradients."""

import math
from dataclasses import dataclass
from typing import Literal

from thalweg.panels.paths import advanced
from thalweg.protocol.request import Job, Request, RunnableScene
from thalweg.runs.cost import in_gradients


@dataclass(frozen=True)
class ChallengeStatus:
    """`run` is the cheapest that reached a minimum, if any did, and `cost` all that it spent, in gradients."""

    run: int | None
    cost: float | None
    met: bool
    type: Literal["challenge_status"] = "challenge_status"


class ChallengeRequest(Request):
    type: Literal["challenge"] = "challenge"
    scene: RunnableScene

    def answer(self) -> Job:
        costs = {}
        for index in range(len(self.scene.methods)):
            run = (yield from advanced(self.scene, index, math.inf)).finish()
            if run.verdict.kind == "minimum":
                costs[index] = float(in_gradients(run.cost, len(run.final))[-1])
        if not costs:
            yield [ChallengeStatus(None, None, False)]
            return
        best, budget = min(costs, key=costs.__getitem__), self.scene.view.budget
        yield [ChallengeStatus(best, costs[best], budget is not None and costs[best] <= budget)]
