"""`thalweg.from_torch`. PyTorch is imported only when it is called."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from thalweg.pytorch.model import TorchModel


def from_torch(model: Any, loss: Any, data: Any, *, rows_per_pass: int | None = None) -> "TorchModel":
    """The problem of minimising `loss(model(inputs), targets)`, for `thalweg.run` and `thalweg.serve`.

    `data` is `(inputs, targets)`, a `Dataset` or a `DataLoader`. The start is the model's parameters. The model is left
    as it is, until the problem's `load` writes a run's result into it. `rows_per_pass` bounds the memory of one pass.
    """
    from thalweg.pytorch.model import TorchModel

    return TorchModel(model, loss, data, rows_per_pass)
