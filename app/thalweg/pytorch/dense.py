"""The loss of a plain stack of dense layers at many points of one plane, with no calls of the model."""

from collections.abc import Sequence
from contextlib import suppress
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import vmap

from thalweg.core.vector import Array, Matrix, Vector
from thalweg.pytorch.network import Network
from thalweg.pytorch.tensors import as_tensor, mixed, parts_of

# These act on each entry alone, so they take any layout.
ENTRYWISE = nn.Tanh, nn.ReLU, nn.LeakyReLU, nn.ELU, nn.GELU, nn.SiLU, nn.Sigmoid, nn.Softplus, nn.Dropout, nn.Identity
# So many weights and activations stay in the cache.
BLOCK_ENTRIES = 2**18
# The loss is called on about so many outputs at once.
LOSS_ENTRIES = 2**18
# From so many multiplications on, oneDNN's product repays its setting up. On AMD it takes half the usual time.
LARGE_PRODUCT = 2**22


def is_dense(net: Network, rows: Sequence[Tensor]) -> bool:
    """Whether `DenseLosses` computes just what the model would."""
    model = net.model
    return (
        type(model) is nn.Sequential
        and type(model[0]) is nn.Linear
        and all(type(each) in (nn.Linear, *ENTRYWISE) for each in model)
        and not any(each._forward_hooks or each._forward_pre_hooks for each in (model, *model))
        and not any("forward" in vars(each) for each in (model, *model))
        and all(each.requires_grad for each in (*model.parameters(), *model.buffers()))
        and len(rows) == rows[0].ndim == 2
        and net.device.type == "cpu"
        and net.precision in (torch.float32, torch.float64)
    )


class DenseLosses:
    """Activations are held by point, unit and row. The rows come last, so a layer of few units is quick too."""

    def __init__(self, net: Network, rows: Sequence[Tensor], origin: Vector, basis: Matrix) -> None:
        model = cast(nn.Sequential, net.model)
        self._net, (inputs, self._targets), weights = net, rows, [*net.weights.values()]
        parts = parts_of(np.vstack([origin, basis]), weights)
        self._threes = {each: part.to(each).contiguous() for each, part in zip(weights, parts, strict=True)}
        first, self._layers = cast(nn.Linear, model[0]), [*model][1:]
        # The first layer's output is linear in the place.
        self._first = self._linear(first, torch.eye(3, dtype=net.precision), inputs.T.expand(3, -1, -1)).contiguous()
        later_weights = len(origin) - first.weight.numel()
        self._block = max(BLOCK_ENTRIES // (len(inputs) * net.signals_per_row + later_weights), 1)
        units = [each.out_features for each in model if type(each) is nn.Linear][-1]
        self._at_once = max(LOSS_ENTRIES // (len(inputs) * units), 1)

    def __call__(self, places: Matrix) -> Array:
        mixes = as_tensor(np.column_stack([np.ones(len(places)), places])).to(self._net.precision)
        return torch.cat([*map(self._losses, torch.split(mixes, self._at_once))]).double().numpy()

    def _losses(self, mixes: Tensor) -> Tensor:
        outputs = torch.cat([*map(self._outputs, torch.split(mixes, self._block))]).mT.contiguous()
        # vmap refuses a loss that branches on its data.
        with suppress(RuntimeError):
            return torch.as_tensor(vmap(self._loss)(outputs))
        return torch.stack([*map(self._loss, outputs)])

    def _loss(self, outputs: Tensor) -> Tensor:
        return self._net.loss(outputs, self._targets).reshape(())

    def _outputs(self, mixes: Tensor) -> Tensor:
        signals = mixed(mixes, self._first)
        for layer in self._layers:
            if type(layer) is nn.Linear:
                signals = self._linear(layer, mixes, signals)
            elif type(layer) is nn.Tanh:
                # NumPy's takes a tenth of the time.
                np.tanh(signals.numpy(), out=signals.numpy())
            else:
                signals = layer(signals)
        return signals

    def _linear(self, layer: nn.Linear, mixes: Tensor, signals: Tensor) -> Tensor:
        W = mixed(mixes, self._threes[layer.weight])
        is_large = len(W) == 1 and W.numel() * signals.shape[2] >= LARGE_PRODUCT
        if is_large and W.dtype == torch.float32 and torch.backends.mkldnn.is_available():  # type: ignore[no-untyped-call]
            # As `torch.compile` calls it. By way of `to_mkldnn` it would make two more copies.
            made: Tensor = torch.ops.mkldnn._linear_pointwise(W[0], signals[0].T, None, "none", [], "")[None]
        else:
            made = W @ signals
        return made if layer.bias is None else made.add_(mixed(mixes, self._threes[layer.bias])[..., None])
