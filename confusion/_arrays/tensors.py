"""Tensors, and the lists of batches that a training loop collects, as NumPy arrays."""

from typing import Any

from confusion._base.numeric import np


def from_tensor(values: Any) -> Any:
    """A PyTorch tensor as an array, whatever its device, type or gradient. Others are unchanged."""
    if not hasattr(values, "detach"):
        return values
    tensor = values.detach().cpu()
    return (tensor.float() if "bfloat16" in str(tensor.dtype) else tensor).numpy()


def are_batches(values: object) -> bool:
    """Whether this is a list of arrays or tensors, and not of single values."""
    return isinstance(values, list | tuple) and bool(values) and getattr(values[0], "ndim", 0) > 0


def joined(batches: Any, *, value_axes: int = 0) -> Any:
    """The batches as one array. If they are padded to different lengths, it has a row a position.

    The last `value_axes` belong to one position, as the classes of a model's logits do.
    """
    arrays = [np.asarray(from_tensor(batch)) for batch in batches]
    if len({array.shape[1:] for array in arrays}) > 1:
        arrays = [array.reshape(-1, *array.shape[array.ndim - value_axes :]) for array in arrays]
    return np.concatenate(arrays)
