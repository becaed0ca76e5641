import json
import math
import re
from pathlib import Path

import numpy as np
import pytest
from latex2mathml.converter import convert
from numpy.testing import assert_allclose

from thalweg.core import limits
from thalweg.core.errors import InputError, TooLargeError
from thalweg.problems.formula import FormulaProblem
from thalweg.problems.formula.reading import read

CASES = [
    case
    for name in ("formulas.json", "pasted.json")
    for case in json.loads((Path(__file__).parents[2] / "cases" / name).read_text(encoding="utf-8"))
]
POINTS = np.random.default_rng(0).uniform(0.3, 1.9, (8, 2))
ROSENBROCK = "(1-x)**2 + 100*(y-x**2)**2"

MEANINGS = {
    'def f(x, y):\n  """A #1 bowl.\n\n  a = 1; return\n  """\n  # "a"\n  a = 2  # two\n  return a*x+y': "2*x + y",
    "# top\ndef f(x, y):  # it's\n  '''Doc.'''\n  return (x  # one\n    + y**2)": "x + y**2",
    "ax^2 + by^2 + cxy + dx + ey": "x**2 + y**2 + x*y + x + y",
    "c*x + d*y + np.e": "x + y + e",
    "a*x + e*y": "x + e*y",
    "def f(x: float, y: float) -> float:\n    return x*y**2": "x*y**2",
    "import numpy as np\ndef f(p, b=100):\n  x, y = p\n  r = y - x**2  # valley\n  return (1-x)**2 + b*r**2": (
        ROSENBROCK
    ),
    "function z = f(p)\n  z = (1-p(1))^2 + ...\n    100*(p(2)-p(1)^2)^2;\nend": ROSENBROCK,
    "f = lambda v, u, a=2: a*v/u": "2*x/y",
    "X[:, 0]**2 + X[:, 1]": "x**2 + y",
    "f[x_, y_] := Log[2, x] + ArcTan[x, y] + E^-x + E": "log2(x) + atan2(y, x) + exp(-x) + e",
    "(x, y) => Math.pow(x, 2) + Math.E*y": "x**2 + e*y",
    "(a-x)^2 + b(y-x^2)^2, where a = 1 and b = 100": ROSENBROCK,
    "a=1\nb=100\nz = (a-x)^2\n  + b(y-x^2)^2": ROSENBROCK,
    "sin(r)/r where r = sqrt(s), s = x^2+y^2": "sin(hypot(x, y))/hypot(x, y)",
    r"f ( x , y ) = ( 1 − x ) 2 + y {\displaystyle f(x,y)=(1-x)^{2}+y}": "(1-x)**2 + y",
    r"{\displaystyle f(x,y)=\exp \left[0.5\left(\cos 2\pi x+\sin ^{2}3\pi y\right)\right]+e.}": (
        "exp((cos(2*pi*x) + sin(3*pi*y)**2)/2) + e"
    ),
    r"-\left|\sin x\cos y\exp \left(\left|1-{\frac {\sqrt {x}}{\pi }}\right|\right)\right|": (
        "-abs(sin(x)*cos(y)*exp(abs(1 - sqrt(x)/pi)))"
    ),
    r"J(\theta_0,\theta_1) = \frac12(\theta_0+2\theta^2_1)^2": "(x + 2*y**2)**2/2",
    r"\[ \sqrt[3]{-y} + \log_{2} x + \max\{0, 1-xy\}\,\mathrm{e}^{x} \]": (
        "-y**(1/3) + log2(x) + max(0, 1-x*y)*exp(x)"
    ),
    r"\begin{cases} x^2, & \text{if } x<1 \\ y & \text{otherwise} \end{cases}": "x**2 if x < 1 else y",
    "np.where((x>1) & (y>1), x, -y)": "x if x > 1 and y > 1 else -y",
    "x if 0.5 < x < 1.5 or y > 1.5 else -y": "x if 0.5 < x < 1.5 or y > 1.5 else -y",
    "If[x > 1, x, y] + (y <= 1 ? 2 : 3) + (x > y)*x": "(x if x > 1 else y) + (2 if y <= 1 else 3) + (x > y)*x",
    "1/2 x^2 + 1/2(y-1)^2 + 1/(2 π) tan^(-1)(x)": "x**2/2 + (y-1)**2/2 + atan(x)/(2*pi)",
    "ae^x + xye^(-x) + e^xsin(y) + 4acx + xlogy": "exp(x)*(1 + sin(y)) + x*y*exp(-x) + 4*x + x*log(y)",
    "sin xy + sin x^2 + ln x/x + √x + √2/2": "sin(x*y) + sin(x**2) + log(x)/x + sqrt(x) + sqrt(2)/2",
    "||x-1|-1| + |x||y-1|": "abs(abs(x-1) - 1) + x*abs(y-1)",
    "2½x + x⁻¹ + eˣ + 𝑦^½": "2.5*x + 1/x + exp(x) + sqrt(y)",
    "【x——1＋0。5】……2、2＋x——2": "(x + 0.5)**2/2 + y",
    "minimize u^2 + uv + 2v^2": "x**2 + x*y + 2*y**2",
    "a1*w1^2 + a2*w2": "x**2 + y",
    "rate*x + decay*y + Vmax/(Km + x) + Ey": "x + 2*y + 1/(1 + x)",
}

# Each text has a ▸ before the offending character.
REFUSALS = {
    r"▸\|x\|^2": "sum of squares",
    "▸‖x‖²": "no norms",
    "np.▸linalg.norm(x)**2": "no norms",
    "c*exp(x/d) + y + ▸e": "exp(1)",
    "c*e^x + d*y + ▸e": "exp(1)",
    "x² + ▸* y": "Two operators",
    "x^2 ▸+": "ends after",
    "x……2 ＋ ▸（y": "never closed",
    "▸(x+y^2": "never closed",
    "x+y▸)": "closes nothing",
    "(x+y▸]": "closed by",
    r"\frac{x}{2} + ▸sqr(y)": "Did you mean sqrt",
    r"\left(x\right) + ▸\sum y": r"\sum",
    "y + ▸sinc(x)": "no function",
    "y + ▸g(x)": "not a known function",
    "▸gamma(x+1)": "not a known function",
    "x + ▸sin(x, y)": "one argument",
    "x^2 + y^2 ▸= 1": "equation",
    "y = x^2 + ▸y": "equation",
    "▸x^2 + y^2 <= 1": "inequality",
    "x1 + x2 + ▸x3": "3 variables",
    "▸42": "no variable",
    "1.2▸.3x": "well-formed number",
    "0▸,5x": "decimal comma",
    "x▸.real": "Attributes",
    "x^2 + ▸у^2": "unexpected",
    "x▸/2y": "a/bc",
    "e^2▸x": "exponent ends",
    "▸sin x y": "argument of sin",
    "▸sin x/2": "argument of sin",
    "▸cos 2*x": "argument of cos",
    "▸√2x": "argument of √",
    "▸sin^-2(x)": "negative power",
    "▸asin(x) + bcos(y)": "arcsin",
    "▸log(2, x)": "base",
    "|2|x▸|-1|": "two ways",
    "▸x2 + y2": "x^2",
    "(x-1)▸2": "operator is missing",
    "x▸(2) + y": "index",
    "x[0] + ▸x": "index",
    "x▸[-1] + y": "index",
    "▸abcx": "one name or a product",
    "▸plot x^2": "not a function",
    "x^2\n▸y^2": "second formula",
    "x + a where a = 2b, b = ▸2a": "circle",
    "x + 9^▸9^9^9": "too large",
    "x + ▸1e999": "too large",
    "x + ▸1e-999": "too small",
    "x^2 ▸% period": "remainder",
    "def f(x, y):\n  return (x\n    ▸% y)": "remainder",
    "function f(x, y) { return x ▸% y }": "remainder",
    "function f(x)\n  x + 1▸//2\nend": "whole division",
    "def f(x):\n  s = x\n  ▸if x > 0:\n    s = 2*x\n  return s": "“if” blocks",
    "function z = f(x)\n  z = x;\n  ▸while (z > 0)\n    z = z - 1;\n  end\nend": "“while” blocks",
    "def f(x):\n  return np.▸sum(x**2)": "vectors",
    "a = 1; a = ▸2; a*x": "defined twice",
    "=-▸A1^2+B1": "Excel reads",
    "=2^▸A1^2": "Excel reads",
    "▸sin 30° x": "argument of sin",
    "% top\nfunction v = f(p)\n  v = ▸sqr(p); % body\nend": "Did you mean sqrt",
}


def assert_means(text, meaning):
    problem = FormulaProblem(formula=text)
    f = problem.objective()
    expected = [eval(meaning, {**vars(math), "x": x, "y": y}) for x, y in POINTS.tolist()]
    assert_allclose([f.value(p) for p in POINTS], expected, rtol=1e-12, atol=1e-12)
    assert_allclose(f.values(POINTS), expected, rtol=1e-12, atol=1e-12)
    assert "\\" not in convert(problem.latex())


def refusal(text, **fields):
    with pytest.raises(InputError) as caught:
        FormulaProblem(formula=text, **fields).objective()
    return caught.value


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["text"])
def test_case(case):
    try:
        FormulaProblem(formula=case["text"]).objective()
    except InputError as error:
        assert "refuse" in case
        assert error.field == "problem.formula"
        assert 0 <= error.position <= len(case["text"])
    else:
        assert_means(case["text"], case["means"])


@pytest.mark.parametrize("text", MEANINGS)
def test_meaning(text):
    assert_means(text, MEANINGS[text])


@pytest.mark.parametrize("marked", REFUSALS)
def test_refusal_names_the_cause_and_the_place(marked):
    error = refusal(marked.replace("▸", ""))
    assert REFUSALS[marked] in error.message
    assert error.position == marked.index("▸")


@pytest.mark.parametrize(
    ("text", "variables", "parameters"),
    [
        ("a*x^2", ["x"], {"a": 1}),
        ("f(x, y) = y", ["x", "y"], {}),
        ("f(t) = x*t where x = -2", ["t"], {"x": -2}),
        ("w^2 + b^2", ["b", "w"], {}),
        ("def f(x):\n  s = 0\n  s += x\n  return s", ["x"], {}),
        (r"(y - \hat{y})^2 + \bar{y}", ["y"], {"y_bar": 1, "y_hat": 1}),
        ("sin(x deg)", ["x"], {}),
        ("deg*x where deg = 3", ["x"], {"deg": 3}),
        ("w10 + w2", ["w2", "w10"], {}),
        ("alpha x + α y + lambda a11 b_1 b1", ["x", "y"], {"a11": 1, "b_1": 1, "alpha": 1, "lambda": 1}),
    ],
)
def test_names_are_coordinates_or_parameters(text, variables, parameters):
    problem = FormulaProblem(formula=text)
    assert list(problem.objective().variables) == variables
    assert problem.parameter_values() == parameters


def test_a_parameter_is_set_by_any_of_its_spellings():
    f = FormulaProblem(formula="κx + b_1 where b_1 = 5", parameters={"kappa": 3, "b1": 7}).objective()
    assert f.value(np.array([2.0])) == 13


def test_deg_is_a_parameter_in_a_scene_that_gives_it_a_value():
    assert FormulaProblem(formula="deg*x", parameters={"deg": 3}).objective().value(np.array([2.0])) == 6


@pytest.mark.parametrize(
    "text", [r"\hat{y} = a x + b", "ŷ = ax + b", r"\hat y_i = \hat a x_i + b", r"y_{1}\sim ax_{1}+b", "y ≈ ax + b"]
)
def test_a_model_may_be_written_as_in_statistics(text):
    reading = read(text, is_model=True)
    assert (reading.subject, list(reading.names)) == ("y", ["a", "b", "x"])


def test_an_index_that_names_a_column_stays():
    assert list(read("y_1 = a x_1", ["x_1", "y_1"], is_model=True).names) == ["a", "x_1"]


def test_an_unknown_parameter_is_refused_with_the_nearest():
    error = refusal("alpha*x + b", parameters={"alpah": 2})
    assert error.field == "problem.parameters"
    assert "Did you mean alpha" in error.message


def test_known_names_are_not_split():
    reading = read("weight = a height + by^2 + e*时间", known=["weight", "height", "by", "e", "时间"])
    assert reading.subject == "weight"
    assert list(reading.names) == ["a", "by", "e", "height", "时间"]
    inputs = {"a": 2.0, "height": np.array([1.0, 2.0]), "by": 3.0, "e": 10.0, "时间": 1.0}
    assert reading.program.evaluate(inputs).tolist() == [21, 23]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x^2+10y^2", "x^{2} + 10 y^{2}"),
        ("((x))-(y-1)*-2", r"x - \left(y - 1\right) \left(-2\right)"),
        ("(-x)^2-y^2^3", r"\left(-x\right)^{2} - y^{2^{3}}"),
        ("2*(1/3)*x/y*3", r"\frac{2 \cdot \frac{1}{3} x}{y} \cdot 3"),
        ("kappa*log(x)/y", r"\frac{\kappa \ln\left(x\right)}{y}"),
    ],
)
def test_latex_has_the_brackets_that_are_needed(text, expected):
    assert FormulaProblem(formula=text).latex() == f"f(x, y) = {expected}"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x+" * 1999 + "x", 2000),
        ("x/" * 1999 + "x", 1),
        ("(1+x*" * 100 + "x" + ")" * 100, 101),
        (r"\frac{1}{1+" * 100 + "x" + "}" * 100, (math.sqrt(5) - 1) / 2),
        ("sqrt(" * 100 + "x" + ")" * 100, 1),
        ("x^" * 100 + "x", 1),
    ],
    ids=lambda value: str(value)[:12],
)
def test_formulas_at_the_limits_work(text, value):
    problem = FormulaProblem(formula=text)
    assert problem.objective().value(np.ones(1)) == pytest.approx(value)
    assert np.isfinite(problem.objective().hessian(np.ones(1))).all()
    assert convert(problem.latex()).endswith("</math>")


@pytest.mark.parametrize(
    "text",
    ["x" * (limits.FORMULA_CHARACTERS + 1), "(" * 3000, "x^" * 500 + "x", "-" * 500 + "x", "sin " * 500 + "x"],
    ids=lambda text: text[:8],
)
def test_formulas_past_the_limits_are_too_large(text):
    assert isinstance(refusal(text), TooLargeError)


def test_damaged_formulas_are_read_or_refused():
    rng = np.random.default_rng(0)
    texts = [*MEANINGS, *(case["text"] for case in CASES)]
    scraps = re.findall(r"\\?[A-Za-z]+|.", "".join(texts), re.DOTALL)
    for _ in range(1000):
        text = texts[rng.integers(len(texts))]
        at = rng.integers(len(text) + 1)
        text = text[:at] + scraps[rng.integers(len(scraps))] * rng.integers(2) + text[at + rng.integers(4) :]
        try:
            assert convert(FormulaProblem(formula=text).latex()).endswith("</math>"), text
        except InputError as error:
            assert 0 <= error.position <= len(text), text
