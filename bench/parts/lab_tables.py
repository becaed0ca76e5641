"""Made-up lab tables whose true parameters are known, in units from 1e-12 to 1e12."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import least_squares, minimize  # type: ignore[import-untyped]

from thalweg.core.vector import Matrix, Vector
from thalweg.problems.fit import FitProblem


class Lab:
    """One table's units. Its inputs span `span`, from `origin` where the model allows and otherwise from 0."""

    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        self.span, self.height = 10 ** random.uniform(*((-12, 12) if random.random() < 0.5 else (-1, 3)), 2)
        self.origin = self.span * random.choice([0, -0.5, self.log(1, 100), self.log(100, 1e6)])
        self.rows = int(random.choice([15, 30, 60, 200, 1500]))

    def between(self, low: float, high: float) -> float:
        return self.random.uniform(low, high)

    def log(self, low: float, high: float) -> float:
        return float(np.exp(self.between(np.log(low), np.log(high))))

    def sign(self) -> float:
        return float(self.random.choice([-1, 1]))

    def x(self, origin: float = 0.0, least_rows: int = 0) -> Vector:
        rows = max(self.rows, least_rows)
        shares = np.linspace(0, 1, rows) if self.random.random() < 0.6 else np.sort(self.random.random(rows))
        return origin + self.span * shares

    def decades(self, count: float) -> Vector:
        return self.span * np.geomspace(10**-count, 1, self.rows)

    def place(self, low: float = 0.2, high: float = 0.8) -> float:
        return self.origin + self.span * self.between(low, high)

    def width(self, low: float, high: float) -> float:
        return self.span * self.log(low, high)

    def y(self, low: float = 0.5, high: float = 2) -> float:
        return self.height * self.log(low, high)

    def years(self) -> Vector:
        return int(self.between(1900, 1990)) + np.arange(min(self.rows, 60), dtype=float)


Made = tuple[Any, dict[str, float]]


def _peak(lab: Lab) -> Made:
    width = lab.width(2 / max(lab.rows, 30) if lab.rows < 500 else 0.004, 0.15)
    return lab.x(lab.origin, 30), {"a": lab.y() * lab.sign(), "m": lab.place(), "s": width, "c": lab.y(0.1, 30)}


def _peaks(count: int) -> Callable[[Lab], Made]:
    def make(lab: Lab) -> Made:
        truth = {"c": lab.y(0.1, 5)}
        for i in range(1, count + 1):
            place = lab.place((i - 0.7) / count, (i - 0.3) / count)
            truth |= {f"a{i}": lab.y(), f"m{i}": place, f"s{i}": lab.width(0.05, 0.25) / count}
        return lab.x(lab.origin, 40 * count), truth

    return make


def _wave(lab: Lab, origin: float) -> Made:
    x = lab.x(origin, 30)
    b = 2 * np.pi * lab.log(1, min(len(x) / 4, 120)) / lab.span
    return x, {"a": lab.y(), "b": b, "c": lab.between(-3, 3), "d": lab.y(0.1, 30), "k": 1 / lab.width(0.3, 2)}


def _with_period(lab: Lab) -> Made:
    x, truth = _wave(lab, lab.origin)
    return x, truth | {"T": 2 * np.pi / truth["b"], "x0": lab.place()}


def _two_waves(lab: Lab) -> Made:
    slow = 2 * np.pi * lab.log(1.5, 8) / lab.span
    truth = {"a": lab.y(), "b": slow, "c": lab.between(-3, 3), "d": lab.y(), "f": slow * lab.between(1.5, 3)}
    return lab.x(0, 120), truth | {"g": lab.between(-3, 3)}


def _step(lab: Lab) -> Made:
    return lab.x(lab.origin), {"L": lab.y(), "k": 1 / lab.width(0.04, 0.15), "x0": lab.place(0.3, 0.7), "c": lab.y()}


def _over_years(lab: Lab) -> Made:
    x = lab.years()
    k, middle = lab.between(4, 10) / len(x) * min(1, len(x) / 40), float(x.mean() + lab.between(-0.2, 0.1) * len(x))
    truth = {"L": lab.y(), "k": k, "x0": middle, "A": np.exp(k * middle), "b": k / 3, "r": np.exp(k / 3)}
    return x, truth | {"a": lab.height * np.exp(-k / 3 * middle), "u": np.log(lab.height) - k / 3 * middle}


def _decay(lab: Lab) -> Made:
    tau = lab.width(0.08, 0.5)
    truth = {"a": lab.y() * lab.sign(), "b": 1 / tau, "c": lab.y(0.1, 10), "tau": tau, "beta": lab.between(0.4, 2)}
    return lab.x(), truth


def _two_decays(lab: Lab) -> Made:
    slow = -1 / lab.width(0.2, 0.6)
    return lab.x(0, 60), {"a": lab.y(), "b": slow, "c": lab.y(), "d": slow * lab.between(5, 12), "f": lab.y()}


def _saturation(lab: Lab) -> Made:
    x = lab.decades(lab.between(2, 5))
    truth = {"V": lab.y(), "K": float(np.quantile(x, lab.between(0.35, 0.7))), "n": lab.between(0.7, 3)}
    return x, truth | {"B": lab.y(0.05, 0.2)}


def _power(lab: Lab) -> Made:
    b = lab.sign() * lab.between(0.3, 3)
    return lab.decades(1), {"a": lab.height / lab.span**b, "b": b, "c": lab.y()}


def _arrhenius(lab: Lab) -> Made:
    energy = lab.between(2e4, 1.2e5)
    return np.linspace(290, 350, lab.rows), {"A": lab.height * np.exp(energy / 8.314 / 320), "E": energy}


def _rational(lab: Lab) -> Made:
    s = lab.width(0.1, 0.4)
    top = {"a": lab.y(), "b": lab.y(2, 8) * lab.sign() / s}
    return lab.x(0, 30), top | {"c": lab.between(-1, 1) / s, "d": lab.between(1, 2) / s**2}


def _chwirut(lab: Lab) -> Made:
    return lab.x(), {"a": 1 / lab.width(0.5, 1), "b": 1 / lab.y(), "c": 1 / lab.y() / lab.width(0.1, 0.3)}


def _meyer(lab: Lab) -> Made:
    b, c = lab.between(8, 20), lab.between(1, 4)
    return lab.x(), {"a": lab.height * np.exp(-b / c), "b": b * lab.span, "c": c * lab.span}


def _richards(lab: Lab) -> Made:
    b = lab.between(4, 7)
    return lab.x(0, 30), {"a": lab.y(), "b": b, "c": b / lab.width(0.35, 0.6), "d": lab.between(0.7, 2)}


def _resonance(lab: Lab) -> Made:
    return lab.x(0, 60), {"A": lab.y() * lab.span**2, "w": lab.width(0.3, 0.7), "g": lab.width(0.04, 0.2)}


def _surface(lab: Lab) -> Made:
    other = lab.log(1e-6, 1e6)
    x = np.array([lab.span, other])[:, None] * lab.random.uniform(0.1, 1, (2, max(lab.rows, 60)))
    b, c = lab.between(0.2, 1.5), lab.between(-1, 1)
    truth = {"a": lab.height / lab.span**b / other**c, "b": b, "c": c, "V": lab.y(), "K": lab.width(0.1, 0.5)}
    spot = {"m": lab.width(0.3, 0.7), "n": other * lab.between(0.3, 0.7), "s": lab.width(0.15, 0.3), "r": other / 4}
    return x, truth | spot | {"J": other * lab.log(0.1, 0.5)}


def _line(lab: Lab) -> Made:
    a = lab.y() / lab.span
    return lab.x(lab.origin), {"a": a, "b": lab.y() - a * lab.origin, "c": lab.y(), "k": lab.place(0.3, 0.7)}


_GAUSSIAN = "a{0}*exp(-(x-m{0})^2/(2*s{0}^2))"
KINDS: dict[str, Callable[[Lab], Made]] = {
    "a*x + b": _line,
    "a*max(x - k, 0) + c": _line,
    "a*exp(-(x-m)^2/(2*s^2)) + c": _peak,
    "a/(1 + ((x-m)/s)^2) + c": _peak,
    "c + a*s^2/((x-m)^2 + s^2)": _peak,
    " + ".join([*map(_GAUSSIAN.format, "12"), "c"]): _peaks(2),
    " + ".join([*map(_GAUSSIAN.format, "123"), "c"]): _peaks(3),
    "a*exp(-b*x) + c": _decay,
    "a*(1 - exp(-x/tau))": _decay,
    "a*2^(-x/tau) + c": _decay,
    "a*exp(-(x/tau)^beta)": _decay,
    "a*exp(b*x) + c*exp(d*x) + f": _two_decays,
    "L/(1 + exp(-k*(x-x0))) + c": _step,
    "L*erf(k*(x-x0)) + c": _step,
    "L/(1 + exp(-k*(x-x0)))": _over_years,
    "L/(1 + A*exp(-k*x))": _over_years,
    "L*exp(-exp(-k*(x-x0)))": _over_years,
    "a*exp(b*x)": _over_years,
    "a*r^x": _over_years,
    "exp(u + b*x)": _over_years,
    "a*sin(b*x + c) + d": lambda lab: _wave(lab, min(lab.origin, 100 * lab.span)),
    "a*cos(2*pi*(x - x0)/T) + d": _with_period,
    "a*exp(-k*x)*cos(b*x + c) + d": lambda lab: _wave(lab, 0),
    "a*sin(b*x + c) + d*sin(f*x + g)": _two_waves,
    "V*x/(K + x)": _saturation,
    "V*x^n/(K^n + x^n)": _saturation,
    "B + (V - B)/(1 + (x/K)^n)": _saturation,
    "a*x^b": _power,
    "a*x^b + c": _power,
    "A*exp(-E/(8.314*x))": _arrhenius,
    "(a + b*x)/(1 + c*x + d*x^2)": _rational,
    "exp(-a*x)/(b + c*x)": _chwirut,
    "a*exp(b/(x + c))": _meyer,
    "a/(1 + exp(b - c*x))^(1/d)": _richards,
    "A/sqrt((w^2 - x^2)^2 + (g*x)^2)": _resonance,
    "a*x1^b*x2^c": _surface,
    "V*x1/(K*(1 + x2/J) + x1)": _surface,
    "V*exp(-((x1-m)/s)^2 - ((x2-n)/r)^2)": _surface,
}


@dataclass(frozen=True)
class LabTable:
    """`least` is the cost that SciPy reaches from the true parameters."""

    problem: FitProblem
    truth: Vector
    least: float

    def is_fitted_by(self, p: Vector) -> bool:
        return self.problem.objective().value(p) <= 1.001 * self.least


def lab_table(model: str, loss: str, random: np.random.Generator) -> LabTable:
    lab = Lab(random)
    if loss == "logistic":
        # The model gives the log-odds, and classes say little, so it takes many rows.
        lab.height, lab.rows = 2.0, 1500
    x, truth = KINDS[model](lab)
    x = np.atleast_2d(x)
    exact = FitProblem(model=f"y = {model}", data=_text(x, x[0])).objective()
    p = np.array([truth[name] for name in exact.variables])
    y = exact.predict(p)
    noise = float(y.std() * lab.log(0.003, 0.05))
    if loss == "logistic":
        y = (random.logistic(size=len(y)) < y).astype(float)
    else:
        outliers = (random.random(len(y)) < 0.04) * (loss != "squared")
        y = y + noise * random.normal(size=len(y)) * (1 + 15 * outliers)
    fields = {"model": f"y = {model}", "data": _text(x, y), "loss": loss, "threshold": 2 * noise}
    problem = FitProblem.model_validate(fields)
    return LabTable(problem, p, _least(problem, p, noise))


def _text(x: Matrix, y: Vector) -> str:
    header = "x,y" if len(x) == 1 else "x1,x2,y"
    return "\n".join([header, *(",".join(map(repr, row)) for row in np.vstack([x, y]).T.tolist())])


def _least(problem: FitProblem, truth: Vector, noise: float) -> float:
    # Huber's loss with no outliers is the squared one, and keeps a residual for each row even of a line.
    f, plain = problem.objective(), problem.model_copy(update={"loss": "huber", "threshold": 1e100}).objective()
    # In these coordinates a unit moves the curve by about the noise, in any direction.
    J = plain.residuals(truth)[1]
    scales = abs(J).max(axis=0)
    axes = np.linalg.pinv(np.linalg.qr(J / scales, mode="r")) / scales[:, None] * noise
    if problem.loss == "logistic":
        return float(minimize(lambda u: f.value(truth + axes @ u), np.zeros(len(truth))).fun)
    found = least_squares(
        lambda u: (plain.predict(truth + axes @ u) - f.observed) / noise,
        np.zeros(len(truth)),
        lambda u: plain.residuals(truth + axes @ u)[1] @ axes * f.row_count**0.5 / noise,
        loss={"squared": "linear", "huber": "huber", "absolute": "soft_l1"}[problem.loss],
        f_scale=2 if problem.loss == "huber" else 0.01,
        max_nfev=200,
    )
    return f.value(truth + axes @ found.x)
