"""Which of the page's colours each method has, so that it looks the same on every slide."""

from zlib import crc32

# In the order of --run-0, --run-1, … in theme.css. Methods that share a colour are seldom compared.
METHODS_BY_COLOUR = (
    ("gd", "projected_gradient"),
    ("cg", "adagrad", "barrier"),
    ("newton", "nesterov", "sgd", "sqp"),
    ("momentum", "hessian_free", "proximal_gradient", "frank_wolfe"),
    ("adam", "newton_cg", "penalty"),
    ("lbfgs",),
    ("bfgs", "subgradient"),
    ("nelder_mead", "given"),
    ("trust_region", "augmented_lagrangian"),
    ("gauss_newton", "coordinate", "active_set"),
    ("steepest", "rmsprop", "interior_point"),
    ("sr1", "hybrid"),
)


def colour_of(method: str) -> int:
    """A user's own method gets one from its name."""
    listed = (colour for colour, names in enumerate(METHODS_BY_COLOUR) if method in names)
    return next(listed, crc32(method.encode()) % len(METHODS_BY_COLOUR))
