"""A user's data as tensors with one example in each row."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset, RandomSampler, TensorDataset

from thalweg.core.errors import InputError
from thalweg.core.text import Text

READING_ROWS = 256


def columns_of(data: Any, precision: torch.dtype) -> list[Tensor]:
    """Copies of the model's inputs, and last the targets. A data set is read once, so f is the same at every call."""
    columns = _read(data)
    if len(counts := sorted({len(each) for each in columns})) > 1 or not counts[0]:
        message = Text(
            "The inputs and the targets need the same number of rows, and at least one, but have {counts}.",
            counts=", ".join(str(len(each)) for each in columns),
        )
        raise InputError(message, "data")
    return [each.detach().to(precision if each.is_floating_point() else each.dtype, copy=True) for each in columns]


def _read(data: Any) -> list[Tensor]:
    if type(data) is TensorDataset:
        return _tensors(data.tensors)
    if isinstance(data, Dataset):
        data = DataLoader(data, READING_ROWS)
    if not isinstance(data, DataLoader):
        return _tensors(data)
    if data.batch_size and (type(data.sampler) is RandomSampler or data.drop_last):
        # In order, and with the last rows too.
        sampler = None if type(data.sampler) is RandomSampler else data.sampler
        sampler = None if isinstance(data.dataset, torch.utils.data.IterableDataset) else sampler
        data = DataLoader(data.dataset, data.batch_size, sampler=sampler, collate_fn=data.collate_fn)
    batches = [_tensors(batch) for batch in data]
    if len({tuple(each.shape[1:] for each in batch) for batch in batches}) != 1:
        raise InputError(Text("The data needs at least one batch, and rows that all have the same shape."), "data")
    return [torch.cat(column) for column in zip(*batches, strict=True)]


def _tensors(given: Any) -> list[Tensor]:
    parts = given if isinstance(given, tuple | list) else ()
    if len(parts) < 2 or not all(isinstance(each, Tensor | np.ndarray) and each.ndim for each in parts):
        message = Text("The data should be tensors (inputs, targets), or a Dataset or DataLoader of such pairs.")
        raise InputError(message, "data")
    return [torch.as_tensor(each) for each in parts]
