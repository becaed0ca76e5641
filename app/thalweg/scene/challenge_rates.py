"""Where tuning a method is the challenge, an empty rate is not chosen from the problem: that would be the answer."""

from thalweg.methods.base.method import Method

# PyTorch's default, which says nothing about the problem.
PLAIN_RATE = 0.001


def with_plain_rates(method: Method) -> Method:
    changes: dict[str, object] = {name: with_plain_rates(value) for name, value in method if isinstance(value, Method)}
    if "rate" in type(method).model_fields and getattr(method, "rate") is None:  # noqa: B009
        changes["rate"] = PLAIN_RATE
    return method.model_copy(update=changes) if changes else method
