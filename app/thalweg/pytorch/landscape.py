"""A model's loss at many points of one plane."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call, vmap
from torch.nn.attention import SDPBackend, sdpa_kernel

from thalweg.core.vector import Array, Matrix, Vector
from thalweg.pytorch.network import Network
from thalweg.pytorch.tensors import as_tensor, mixed, parts_of

# So many points are taken at once that their weights and activations have about this many entries.
BATCH_ENTRIES = 2**21
# Fewer are as quick one by one.
LEAST_BATCH = 16


class PlaneLosses:
    """On a plane each weight is a mix of three arrays: the origin's, and one for each axis.

    So is the output of a linear layer that reads only data. That is often most of the work, and is done just once.
    """

    def __init__(self, net: Network, rows: Sequence[Tensor], origin: Vector, basis: Matrix) -> None:
        self._net, self._rows = net, rows
        parts = parts_of(np.vstack([origin, basis]), [*net.weights.values()])
        self._weights = {name: part.to(each) for (name, each), part in zip(net.weights.items(), parts, strict=True)}
        names = {id(each): name for name, each in net.weights.items()}
        layers = [layer for layer in net.first_layers if all(id(each) in names for each in layer.parameters())]
        self._own = {layer: {key: names[id(each)] for key, each in layer.named_parameters()} for layer in layers}
        self._outputs: dict[nn.Module, Tensor] = {}
        self._shortcuts = [each for each in net.model.modules() if type(each) is nn.Tanh] + layers
        with self._replacing(self._note_outputs, layers):
            exact = net.loss(net.model(*rows[:-1]), rows[-1]).reshape(())
        self._batch = 1
        if not net.agree(exact, torch.as_tensor(self(np.zeros((1, 2)))[0]).to(exact)):
            self._shortcuts = []
        self._batch = BATCH_ENTRIES // (len(rows[-1]) * net.signals_per_row + len(origin))

    def __call__(self, places: Matrix) -> Array:
        mixes = as_tensor(np.column_stack([np.ones(len(places)), places])).to(self._net.device, self._net.precision)
        if min(self._batch, len(places)) >= LEAST_BATCH:
            # vmap refuses a model that branches on its data, and layers such as LSTM.
            with suppress(RuntimeError), sdpa_kernel(SDPBackend.MATH):
                return _doubles(torch.cat([vmap(self._batched)(each) for each in torch.split(mixes, self._batch)]))
            self._batch = 1
        return _doubles(torch.stack([self._single(mix) for mix in mixes]))

    def _batched(self, mix: Tensor) -> Tensor:
        weights = {name: mixed(mix, three) for name, three in self._weights.items()}
        return self._loss(mix, lambda *inputs: functional_call(self._net.model, weights, inputs))

    def _single(self, mix: Tensor) -> Tensor:
        for name, three in self._weights.items():
            self._net.weights[name].data.copy_(mixed(mix, three))
        return self._loss(mix, self._net.model)

    def _loss(self, mix: Tensor, model: Callable[..., Tensor]) -> Tensor:
        def forward(layer: nn.Module, given: Tensor) -> Tensor:
            # On a CPU this takes a sixth of the time of tanh, whose last digits near 0 no picture needs.
            return mixed(mix, self._outputs[layer]) if layer in self._own else (2 * given).sigmoid_().mul_(2).sub_(1)

        with self._replacing(forward, self._shortcuts):
            return self._net.loss(model(*self._rows[:-1]), self._rows[-1]).reshape(())

    def _note_outputs(self, layer: nn.Module, given: Tensor) -> Tensor:
        forward = vars(layer).pop("forward")
        weights = ({key: self._weights[name][k] for key, name in self._own[layer].items()} for k in range(3))
        self._outputs[layer] = torch.stack([functional_call(layer, each, (given,)) for each in weights])
        vars(layer)["forward"] = forward
        return self._outputs[layer][0].clone()

    @contextmanager
    def _replacing(self, forward: Callable[[nn.Module, Tensor], Tensor], layers: Sequence[nn.Module]) -> Iterator[None]:
        try:
            for layer in layers:
                vars(layer)["forward"] = partial(forward, layer)
            yield
        finally:
            for layer in layers:
                vars(layer).pop("forward", None)


def _doubles(values: Tensor) -> Array:
    return values.cpu().double().numpy()
