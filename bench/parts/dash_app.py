"""The same job in Dash: a formula, its contours and four methods' paths. Run with a port."""

import sys
from functools import cache
from typing import Any

import numpy as np
import plotly.graph_objects as go
import sympy
from dash import Dash, Input, Output, Patch, ctx, dcc, html
from scipy.optimize import minimize

AXIS = np.linspace(-2, 2, 120)


@cache
def compiled(formula: str) -> tuple[Any, Any, Any]:
    variables = sympy.symbols("x y")
    f = sympy.sympify(formula)
    forms = (f, [f.diff(each) for each in variables], sympy.hessian(f, variables))
    value, gradient, hessian = (sympy.lambdify([variables], form) for form in forms)
    return value, lambda p: np.array(gradient(p)), hessian


def paths(formula: str, start: list[float]) -> list[Any]:
    f, gradient, hessian = compiled(formula)
    descent = [np.array(start)]
    for _ in range(500):
        descent.append(descent[-1] - 0.001 * gradient(descent[-1]))
    found = [descent]
    for method, exact in (("trust-exact", hessian), ("CG", None), ("Newton-CG", None)):
        found.append([np.array(start)])
        minimize(f, start, jac=gradient, hess=exact, method=method, tol=1e-8, callback=found[-1].append)
    return [np.array(path).T for path in found]


def redraw(formula: str, start: list[float]) -> Any:
    if ctx.triggered_id == "start":
        patch = Patch()
        for index, (x, y) in enumerate(paths(formula, start), start=1):
            patch["data"][index]["x"], patch["data"][index]["y"] = x.tolist(), y.tolist()
        return patch
    heights = np.log1p(compiled(formula)[0](np.meshgrid(AXIS, AXIS)))
    traces = [go.Scatter(x=x, y=y, mode="lines") for x, y in paths(formula, start)]
    layout = {"xaxis": {"range": [-2, 2]}, "yaxis": {"range": [-2, 2], "scaleanchor": "x"}, "height": 700}
    return go.Figure([go.Contour(x=AXIS, y=AXIS, z=heights, showscale=False), *traces], layout)


if __name__ == "__main__":
    app = Dash()
    controls = [dcc.Input(id="formula", value="(1-x)^2 + 100*(y-x^2)^2"), dcc.Store(id="start", data=[-1.2, 1.0])]
    app.layout = html.Div([*controls, dcc.Graph(id="map")])
    app.callback(Output("map", "figure"), Input("formula", "value"), Input("start", "data"))(redraw)
    app.run(port=sys.argv[1])
