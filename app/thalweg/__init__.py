"""Thalweg shows optimisation methods at work. Everything that a user's own code needs is here."""

from typing import TYPE_CHECKING

from pydantic import Field

from thalweg.api.result import Result
from thalweg.api.run import run
from thalweg.api.serve import serve
from thalweg.core.errors import InputError, Stuck
from thalweg.core.marks import Arrow, Ball, Dot, Polygon, Probe, Product, Quadratic, Readout, Trail
from thalweg.core.objective import Objective
from thalweg.core.options import slider
from thalweg.core.step import Explanation, Step
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.methods.base.method import Method, known_methods
from thalweg.scene.scene import Scene
from thalweg.user_code.faults import is_built_in

if TYPE_CHECKING:
    from thalweg.methods.adagrad import AdaGrad
    from thalweg.methods.adam import Adam
    from thalweg.methods.bfgs import BFGS
    from thalweg.methods.cg import ConjugateGradient
    from thalweg.methods.coordinate import CoordinateDescent
    from thalweg.methods.gauss_newton import GaussNewton
    from thalweg.methods.gd import GradientDescent
    from thalweg.methods.hessian_free import HessianFree
    from thalweg.methods.hybrid import Hybrid
    from thalweg.methods.lbfgs import LBFGS
    from thalweg.methods.momentum import Momentum
    from thalweg.methods.nelder_mead import NelderMead
    from thalweg.methods.nesterov import Nesterov
    from thalweg.methods.newton import Newton
    from thalweg.methods.newton_cg import NewtonCG
    from thalweg.methods.rmsprop import RMSProp
    from thalweg.methods.steepest import SteepestDescent
    from thalweg.methods.trust_region import TrustRegion
else:

    def __getattr__(name: str) -> type[Method]:
        """The methods' classes, which a script that names its methods in words never has to load."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        # A user's own class may have the same name.
        return next(kind for kind in known_methods().values() if kind.__name__ == name and is_built_in(kind.__module__))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "BFGS",
    "LBFGS",
    "AdaGrad",
    "Adam",
    "Arrow",
    "Ball",
    "ConjugateGradient",
    "CoordinateDescent",
    "Dot",
    "Equation",
    "Explanation",
    "Field",
    "GaussNewton",
    "GradientDescent",
    "HessianFree",
    "Hybrid",
    "InputError",
    "Method",
    "Momentum",
    "NelderMead",
    "Nesterov",
    "Newton",
    "NewtonCG",
    "Objective",
    "Polygon",
    "Probe",
    "Product",
    "Quadratic",
    "RMSProp",
    "Readout",
    "Result",
    "Scene",
    "SteepestDescent",
    "Step",
    "Stuck",
    "Term",
    "Text",
    "Trail",
    "TrustRegion",
    "run",
    "serve",
    "slider",
]
