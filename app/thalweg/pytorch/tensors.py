"""Between the engine's vectors of doubles and PyTorch's tensors."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
import torch
from torch import Tensor

from thalweg.core.vector import Array, Vector


def as_tensor(array: Array) -> Tensor:
    """It shares the memory where PyTorch allows that."""
    return torch.from_numpy(np.require(array, float, ["C", "W"]))


def parts_of(p: Array, like: Sequence[Tensor]) -> list[Tensor]:
    """A point, or each row, cut into the shapes of these tensors."""
    # NumPy makes views in a fraction of PyTorch's time.
    p, edges = np.require(p, float, ["C", "W"]), pairwise(accumulate((each.numel() for each in like), initial=0))
    return [
        torch.from_numpy(p[..., first:end].reshape(p.shape[:-1] + tuple(each.shape)))
        for (first, end), each in zip(edges, like, strict=True)
    ]


def write(p: Vector, tensors: Sequence[Tensor]) -> None:
    """Autograd does not see this, so a graph stays valid if the point that it was built at is written again."""
    for tensor, part in zip(tensors, parts_of(p, tensors), strict=True):
        tensor.data.copy_(part)


def joined(tensors: Sequence[Tensor]) -> Vector:
    p = np.empty(sum(each.numel() for each in tensors))
    for part, tensor in zip(parts_of(p, tensors), tensors, strict=True):
        part.copy_(tensor.detach().to_dense())
    return p


def mixed(mix: Tensor, three: Tensor) -> Tensor:
    """The sum of three arrays in these shares, or one such sum for each row of shares."""
    return (mix.to(three) @ three.reshape(3, -1)).reshape(mix.shape[:-1] + three.shape[1:])


def pulled_back(
    outputs: Sequence[Tensor], inputs: Sequence[Tensor], weights: Sequence[Tensor] | None = None, again: bool = False
) -> Sequence[Tensor]:
    """Jᵀ times the weights, with 0 where nothing depends on an input. It can be differentiated `again` if asked."""
    varying = [at for at, each in enumerate(outputs) if each.requires_grad]
    if not varying:
        return [torch.zeros_like(each) for each in inputs]
    return torch.autograd.grad(
        [outputs[at] for at in varying],
        inputs,
        weights and [weights[at].to(outputs[at]) for at in varying],
        retain_graph=True,
        create_graph=again,
        materialize_grads=True,
    )
