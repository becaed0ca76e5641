"""A private copy of a user's model and loss, and the checks that make it one fixed function of its weights."""

import math
from collections.abc import Callable, Sequence
from copy import deepcopy
from threading import RLock
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, nll_loss

from thalweg.core.errors import InputError
from thalweg.core.text import Text

Loss = Callable[[Tensor, Tensor], Tensor]

DROPOUT = nn.modules.dropout._DropoutNd
BATCH_NORM = nn.modules.batchnorm._BatchNorm
# The layers that are linear in their own weights.
LINEAR = (nn.Linear, nn.Conv1d, nn.Conv2d, nn.Conv3d)
TRIAL_ROWS = 8


class Network:
    """`weights` are the trainable parameters by name, with a tied one once. Hold `lock` while they are in use."""

    def __init__(self, model: nn.Module, loss: Loss) -> None:
        self.notes = _notes_on(model)
        # Weight norm leaves computed tensors on its layers, which refuse to be copied.
        held = (each for layer in model.modules() for each in vars(layer).values() if isinstance(each, Tensor))
        memo: dict[int, Any] = {id(each): each.detach().clone() for each in held if not each.is_leaf}
        self.model, self.lock = deepcopy(model, memo).eval(), RLock()
        self.loss: Loss = deepcopy(loss) if isinstance(loss, nn.Module) else loss
        self.weights: dict[str, Tensor] = {
            name: each for name, each in self.model.named_parameters() if each.requires_grad
        }
        if not self.weights or not all(each.is_floating_point() for each in self.weights.values()):
            raise InputError(Text("The model needs real parameters that require gradients."), "model")
        first = next(iter(self.weights.values()))
        self.precision, self.device = first.dtype, first.device
        self.epsilon = max(torch.finfo(each.dtype).eps for each in self.weights.values())
        # The latest products' graph, with whose it is. One is all that is kept, since it holds every activation.
        self.graph: tuple[object, Any] = None, None

    def try_out(self, columns: Sequence[Tensor]) -> None:
        """Run a few rows, to see what kind of model and loss these are."""
        *inputs, targets = (each[:TRIAL_ROWS].to(self.device) for each in columns)
        calls: list[tuple[nn.Module, Any, Any]] = []
        layers = [each for each in self.model.modules() if not any(each.children())]
        hooks = [each.register_forward_hook(lambda *call: calls.append(call)) for each in layers]
        outputs = self.model(*inputs)
        for hook in hooks:
            hook.remove()
        if not isinstance(outputs, Tensor):
            message = Text("The model should return one tensor. Wrap it in a module that picks that out.")
            raise InputError(message, "model")
        if not self.agree(outputs, self.model(*inputs)):
            message = Text(
                "The model draws random numbers even in eval mode, as dropout does unless it is given "
                "training=self.training. Its loss is then no function of its weights."
            )
            raise InputError(message, "model")
        made = sum(output.numel() for *_, output in calls if isinstance(output, Tensor))
        self.signals_per_row = max(made, outputs.numel()) // len(targets) + 1
        self.first_layers = [
            layer
            for layer, given, _ in calls
            if type(layer) in LINEAR and given and not given[0].requires_grad
            if sum(each is layer for each, *_ in calls) == 1 and not layer._forward_pre_hooks
        ]
        self._try_loss(outputs.detach(), targets)

    def _try_loss(self, outputs: Tensor, targets: Tensor) -> None:
        value = self.loss(outputs, targets)
        if not (isinstance(value, Tensor) and value.numel() == 1):
            raise InputError(Text("The loss should be one number, as with reduction “mean” or “sum”."), "loss")
        if value.requires_grad:
            message = Text(
                "The loss has parameters of its own, or reads the model's. It may use only the outputs and the targets."
            )
            raise InputError(message, "loss")
        # Log-probabilities pass through log_softmax unchanged, but it gives a loss that is linear in them a curvature.
        self.gives_logs = outputs.ndim > 1 and outputs.shape[1] > 1 and self.agree(outputs, outputs.log_softmax(1))
        self.is_sum = False
        self.adds_up = len(outputs) == len(targets)
        if self.adds_up:
            twice = self.loss(torch.cat([outputs, outputs]), torch.cat([targets, targets]))
            self.is_sum = bool(abs(twice - 2 * value) < abs(twice - value))
            halves = zip(outputs.tensor_split(2), targets.tensor_split(2), strict=True)
            parts = sum(self.loss(z, y) * self.count(y) for z, y in halves if self.count(y))
            self.adds_up = self.agree(value * self.count(targets), torch.as_tensor(parts).to(value))

    def count(self, targets: Tensor) -> float:
        """What the loss divides its sum over these rows by, up to a constant factor."""
        if self.is_sum:
            return 1.0 if len(targets) else 0.0
        loss = self.loss
        by_class = isinstance(loss, nn.CrossEntropyLoss | nn.NLLLoss) or loss in (cross_entropy, nll_loss)
        if not by_class or targets.is_floating_point():
            return len(targets)
        labels, weight = targets[targets != getattr(loss, "ignore_index", -100)], getattr(loss, "weight", None)
        return len(labels) if weight is None else float(weight[labels.to(weight.device)].sum())

    def agree(self, a: Tensor, b: Tensor) -> bool:
        size = float(a.detach().abs().nan_to_num().max())
        return torch.allclose(
            a, b, rtol=0, atol=min(100 * self.epsilon, math.sqrt(self.epsilon)) * size, equal_nan=True
        )


def _notes_on(model: nn.Module) -> list[Text]:
    if any(map(nn.parameter.is_lazy, model.parameters())):
        raise InputError(Text("The model has lazy layers. Call it once, so that they get their weights."), "model")
    dropping, norming = [], []
    for name, layer in model.named_modules():
        kind = type(layer).__name__
        if isinstance(layer, BATCH_NORM) and layer.running_mean is None:
            message = Text(
                "{layer} “{name}” keeps no running statistics, so each row's loss depends on the others. "
                "Set track_running_stats, or use LayerNorm or GroupNorm.",
                layer=kind,
                name=name,
            )
            raise InputError(message, "model")
        norming += [kind] * isinstance(layer, BATCH_NORM)
        rate = layer.p if isinstance(layer, DROPOUT) else getattr(layer, "dropout", 0)
        dropping += [kind] * (isinstance(rate, float) and rate > 0)
    notes = []
    if dropping:
        notes.append(
            Text("Dropout is off, as in eval mode (layers: {layers}).", layers=", ".join(dict.fromkeys(dropping)))
        )
    if norming:
        names = ", ".join(dict.fromkeys(norming))
        notes.append(Text("{layers} uses its running statistics, as in eval mode, and they stay fixed.", layers=names))
    return notes
