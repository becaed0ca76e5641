"""The `preconditioner` option, and how it shows in a worked example."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from thalweg.core.form_hints import ADVANCED, titles
from thalweg.core.term import Equation, Term
from thalweg.core.text import Text
from thalweg.core.vector import Multiply, Vector
from thalweg.numerics.preconditioner import jacobi, probed_diagonal

PreconditionerName: TypeAlias = Annotated[
    Literal["none", "diagonal"],
    Field(
        description="With the diagonal M of H, CG follows z = M⁻¹g in place of g, so each coordinate's units cancel.",
        json_schema_extra=titles(none="No scaling", diagonal="Diagonal scaling") | ADVANCED,
    ),
]
ALONG_Z = Text("Follow −z, which is −g divided by each axis's curvature.")


def preconditioner_from(name: PreconditionerName, multiply: Multiply, n: int) -> Vector | None:
    """M from products alone."""
    return None if name == "none" else jacobi(probed_diagonal(multiply, n))


def worked_preconditioning(
    g: Term, M: Vector | None, damped: bool = False, letter: str = "H"
) -> tuple[list[Equation], Term]:
    """The lines that lead to z, and z. With no preconditioner it is g itself."""
    if M is None:
        return [], g
    m = Equation.given("m", M, rf"\left| \operatorname{{diag}} {letter} \right|" + r" + \lambda" * damped)
    z = Equation("z", g / m.result)
    return [m, z], z.result
