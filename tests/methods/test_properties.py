"""What holds for every method, with every choice of its options."""

from functools import cache
from itertools import islice, product
from typing import Literal, get_args, get_origin

import numpy as np
import pytest
from latex2mathml.converter import convert
from numpy.testing import assert_allclose, assert_array_equal

from methods.support import CONVEX, HIMMELBLAU, ROSENBROCK, SHEWCHUK, Counting, SoftValley, method, path, problem
from thalweg.core.errors import Stuck
from thalweg.core.marks import Arrow, Mark, Probe, Quadratic, Readout
from thalweg.core.text import Text
from thalweg.core.vector import norm
from thalweg.methods.base.fixed_rate import FixedRateMethod
from thalweg.methods.base.method import known_methods
from thalweg.runs.driver import driver_for

KINDS = {
    name: kind
    for name, kind in known_methods().items()
    if kind.computes and not (kind.fits_only or kind.honours_constraints)
}


def choices(kind):
    fields = {name: field.annotation for name, field in kind.model_fields.items() if name != "method"}
    options = {name: get_args(shape) for name, shape in fields.items() if get_origin(shape) is Literal}
    return [kind(**dict(zip(options, values, strict=True))) for values in product(*options.values())]


VARIANTS = [variant for kind in KINDS.values() for variant in choices(kind)] + [
    method("gd", schedule="step", period=2, drop=0.5),
    method("momentum", schedule="cosine", period=3),
    method("nesterov", schedule="inverse", warmup=2),
    method("adam", weight_decay=0.1, warmup=2),
    method("newton_cg", inner_steps=1),
    method("hessian_free", epsilon=1e-3),
    method("lbfgs", memory=1),
    method("trust_region", radius=100),
    method("hybrid", first="nelder_mead", then="bfgs"),
]


def each(variants):
    names = ["-".join([m.method, *map(str, m.model_dump(exclude_defaults=True).values())]) for m in variants]
    return pytest.mark.parametrize("solver", variants, ids=names)


ORDINARY = [ROSENBROCK, (HIMMELBLAU, (0, -1)), ("x^4-3x^2+x", (0.3,))]
AWKWARD = [
    ("abs(x+y)+3abs(x-y)", (3, 2)),
    ("(x+2y-3)^2", (4, 3)),
    ("x+y", (1, 1)),
    ("x^2-y^2", (1, 0)),
    ("20x-log(x)+5y-log(y)", (0.5, 0.6)),
    ("sqrt(x)+y^2", (1, 1)),
    ("-exp(x^2+y^2)", (1, 2)),
    ("1e200*(x^2+3y^2+x*y)", (4, 3)),
    ("1e-200*(x^2+3y^2+x*y)", (4, 3)),
]


def first_steps(solver, f, start, count):
    taken = []
    try:
        taken.extend(islice(solver.settled(f, start, count).steps(f, start), count))
    except Stuck as cause:
        assert isinstance(cause.reason, Text)
    return taken


@cache
def converts(latex):
    # The converter passes a command that it does not know through, backslash and all.
    return "\\" not in convert(latex)


def check(explanation, n, typeset):
    assert isinstance(explanation.summary, Text) and explanation.summary.endswith(".")
    terms = [line.term for line in explanation.rule]
    for mark in explanation.marks:
        assert isinstance(mark, Mark)
        assert len(getattr(mark, "label", "")) <= 20
        if isinstance(mark, Quadratic):
            assert mark.curvature(np.ones(n)).shape == (n,)
        if isinstance(mark, Arrow):
            assert mark.start.shape == mark.end.shape == (n,)
        if isinstance(mark, Readout):
            terms.append(mark.term)
    if typeset:
        writings = [writing.latex for term in terms for writing in (term.symbols, term.numbers)]
        assert all(map(converts, writings + [line.name for line in explanation.rule]))


def check_steps(solver, f, start, count, typeset=(), most_inner=None):
    with np.errstate(all="ignore"):
        taken, p = first_steps(solver, f, start, count), start
        # Explained only now, so that a step which shares state with later ones is caught.
        for index, step in enumerate(taken):
            explanation = step.explain()
            check(explanation, len(p), index in typeset)
            inner = list(explanation.inner)
            for part in inner[:most_inner] + inner[-1:]:
                check(part(), len(p), index in typeset)
            last = explanation.rule[-1]
            assert last.name == "p_+"
            if np.isfinite(step.point).all():
                assert norm(last.term.value - step.point) <= 1e-9 * norm(step.point - p) + 1e-14 * norm(p)
            p = step.point
    return taken


@each(VARIANTS)
def test_the_worked_rule_is_typeset_and_gives_the_next_point(solver):
    for case in ORDINARY:
        assert check_steps(solver, *problem(*case), 6, typeset=(0, 3), most_inner=3)


@each(VARIANTS)
def test_steps_explain_themselves_on_awkward_ground(solver):
    assert sum(len(check_steps(solver, *problem(*case), 4, most_inner=2)) for case in AWKWARD) > 0


@each([kind() for kind in KINDS.values()])
def test_steps_explain_themselves_in_many_dimensions(solver):
    assert check_steps(solver, SoftValley(1000), np.full(1000, 0.7), 1 if solver.needs_matrix else 3, most_inner=2)


@each([variant for variant in VARIANTS if not variant.forms_matrix()])
def test_a_method_that_needs_no_matrix_asks_for_none(solver):
    if solver.method == "hybrid":
        solver = method("hybrid")
    f = Counting(SoftValley(20))
    assert first_steps(solver, f, np.full(20, 0.7), 5)
    assert f.calls["hessians"] == 0


@each(VARIANTS)
def test_the_cost_is_what_the_method_asked_for(solver):
    f, start = problem(*ROSENBROCK)
    result = driver_for(f, solver, start, 5).finish()
    counting = Counting(f)
    again = result.method.steps(counting, start)
    for row in range(1, len(result.points)):
        assert_array_equal(next(again).point, result.points[row])
        for kind in ("hessians", "products"):
            assert getattr(result.cost, kind)[row] == counting.calls[kind]
        # Asking again about the same point may be free, but a new point never is.
        for kind, points in counting.points.items():
            assert len(points) <= getattr(result.cost, kind)[row] <= min(counting.calls[kind], len(points) + row)
    assert (result.cost.gradients[-1] > 0) == solver.needs_gradient


@each(VARIANTS)
def test_a_point_that_was_handed_on_is_never_changed(solver):
    f, start = problem(*ROSENBROCK)
    seen = [(start, start.copy())]
    seen += [(step.point, step.point.copy()) for step in islice(solver.settled(f, start, 8).steps(f, start), 5)]
    assert all(np.array_equal(point, copy) for point, copy in seen)


GUARDED = [m for m in VARIANTS if not isinstance(m, FixedRateMethod) and getattr(m, "safeguard", None) != "none"]


@each(GUARDED)
def test_a_guarded_method_descends_to_the_minimum(solver):
    f, start = problem(*CONVEX)
    result = driver_for(f, solver, start, 2000).finish()
    assert (np.diff(result.values) <= 1e-14).all()
    assert result.verdict.kind == "minimum"
    assert_allclose(result.points[-1], [-np.log(2) / 2, 0], atol=1e-6)


@each(GUARDED)
def test_only_an_idle_step_stays_where_it_is(solver):
    f, p = problem(*ROSENBROCK)
    for step in first_steps(solver, f, p, 12):
        assert step.idle == np.array_equal(step.point, p)
        p = step.point


@each([m for m in VARIANTS if hasattr(m, "line_search") or getattr(m, "safeguard", None) == "line_search"])
def test_a_line_search_shows_its_trials(solver):
    f, start = problem(*ROSENBROCK)
    for step in first_steps(solver, f, start, 3):
        explanation = step.explain()
        (probe,) = (mark for mark in explanation.marks if isinstance(mark, Probe))
        assert len(explanation.inner) >= len(probe.trials) > 0
        assert_allclose(probe.origin + probe.chosen * probe.direction, step.point)
        assert all(value == f.value(probe.origin + t * probe.direction) for t, value in probe.trials)


@each([method(name) for name in ("steepest", "cg", "newton", "newton_cg", "lbfgs", "trust_region", "nelder_mead")])
@pytest.mark.parametrize("scale", ["1e-200", "1e-12", "1e12", "1e200"])
def test_the_path_does_not_depend_on_the_scale_of_f(solver, scale):
    formula, start = CONVEX
    scaled = path(solver, *problem(f"{scale}*({formula})", start), 3)
    assert_allclose(scaled, path(solver, *problem(*CONVEX), 3), atol=1e-9)


@each([kind() for kind in KINDS.values()])
def test_a_method_describes_itself(solver):
    assert solver.title and solver.__doc__ and solver.rank < 1000
    assert type(solver).model_validate(solver.model_dump()) == solver
    options = solver.model_json_schema()["properties"]
    for name, schema in options.items():
        assert name == "method" or schema["description"].endswith(".")
        if {shape.get("type") for shape in schema.get("anyOf", [schema])} & {"number", "integer"}:
            # The settings under which the form shows this slider.
            shown = {other: allowed[-1] for other, allowed in schema.get("when", {}).items()}
            for end in (schema["slider"]["low"], schema["slider"]["high"]):
                assert getattr(type(solver)(**shown, **{name: end}), name) == end
        for other, values in schema.get("when", {}).items():
            assert all(getattr(type(solver)(**{other: value}), other) == value for value in values)


# Noise needs a rate that shrinks.
@each([kind(schedule="inverse", period=10) if name == "sgd" else kind() for name, kind in KINDS.items()])
def test_every_method_lowers_a_bowl(solver):
    f, start = problem(*SHEWCHUK)
    assert driver_for(f, solver, start, 500).finish().values[-1] < -10 + 0.01
