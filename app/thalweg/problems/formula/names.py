"""How names are spelt, compared and ordered."""

import re

_GREEK_WORDS = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "
    "phi chi psi omega Gamma Delta Theta Lambda Xi Sigma Phi Psi Omega"
)
GREEK = dict(zip(_GREEK_WORDS.split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΣΦΨΩ", strict=True))

LETTER = "[A-Za-zΑ-Ωα-ω]"
# Any name in a heading or a definition, where its ends are clear.
NAME = r"[^\W\d_]\w*"


def stem_and_index(name: str) -> tuple[str, str]:
    """`theta_1`, `theta1` and `θ1` all give θ and 1: this is what makes two spellings one name."""
    stem, underscore, index = name.partition("_")
    if not underscore:
        stem = name.rstrip("0123456789")
        index = name[len(stem) :]
    return GREEK.get(stem, stem), GREEK.get(index, index)


def natural_order(name: str) -> list[str]:
    """A sort key that puts b2 before b10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) for part in stem_and_index(name)]
