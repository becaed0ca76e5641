"""How much may be computed at one go. Work is counted and not timed, so that a scene always gives the same result."""

from thalweg.core.objective import Objective

# In entries, each of which takes some nanoseconds. Python's own share of an evaluation is worth this many.
OVERHEAD = 500
TRIAL_RUNS = 8_000_000
STEP = 100_000_000


def trial_run_evaluations(f: Objective) -> int:
    """How often f may be asked before the first row, to choose an option."""
    return max(TRIAL_RUNS // (f.entries + OVERHEAD), 8)


def step_evaluations(f: Objective) -> int:
    """How many products or trials one inner loop may take."""
    return max(STEP // (f.entries + OVERHEAD), 60)
