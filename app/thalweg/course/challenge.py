"""Whether a scene meets its challenge: a minimum, or the scene's tolerance, within the view's budget of gradients."""

import math
from dataclasses import dataclass
from typing import Literal

from thalweg.core import limits
from thalweg.protocol.request import Job, Request, RunnableScene
from thalweg.protocol.slices import SLICE_SECONDS, Sliced
from thalweg.runs.cost import in_gradients
from thalweg.runs.driver import drive
from thalweg.scene.scene import Scene


@dataclass(frozen=True)
class ChallengeStatus:
    """`run` is the cheapest that reached the goal, if any did, and `cost` all that it spent, in gradients."""

    run: int | None
    cost: float | None
    met: bool
    type: Literal["challenge_status"] = "challenge_status"


class ChallengeRequest(Request):
    type: Literal["challenge"] = "challenge"
    scene: RunnableScene

    def answer(self) -> Job:
        yield [(yield from status_of(self.scene, seconds=limits.RUN_SECONDS))]


def status_of(scene: Scene, most: float = math.inf, seconds: float = math.inf) -> Sliced[ChallengeStatus]:
    """A run is given up once it has cost more than `most`. Given points have no known cost, and do not count."""
    costs = {}
    for index, method in enumerate(scene.methods):
        if method.computes and (cost := (yield from _cost_to_goal(scene, index, most, seconds))) is not None:
            costs[index] = most = cost
    if not costs:
        return ChallengeStatus(None, None, False)
    best, budget = min(costs, key=costs.__getitem__), scene.view.budget
    return ChallengeStatus(best, costs[best], budget is not None and costs[best] <= budget)


def _cost_to_goal(scene: Scene, index: int, most: float, seconds: float) -> Sliced[float | None]:
    driver = drive(scene, index, seconds)
    while True:
        driver.advance(SLICE_SECONDS)
        yield ()
        last = driver.rows(driver.row_count - 1)
        if (cost := float(in_gradients(last.cost, len(scene.start_point))[0])) > most:
            return None
        if driver.verdict is not None:
            is_within = driver.verdict.kind == "limit" and driver.met_tolerance
            return cost if driver.verdict.kind == "minimum" or is_within else None
