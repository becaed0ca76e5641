"""The headings of the method menu. They come in the order of their first methods."""

FIRST_ORDER = "Gradient steps"
SECOND_ORDER = "Newton and conjugate gradients"
QUASI_NEWTON = "Quasi-Newton"
SEARCHES = "Simple searches"
CONSTRAINED = "With constraints"
KINKS = "With kinks"
OTHER = "Other methods"
