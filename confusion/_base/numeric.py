"""NumPy and SciPy, loaded on first use: `import confusion` and `--help` need neither."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeAlias

__all__ = ["Floats", "Ints", "Mask", "np", "special"]


class _Deferred:
    """Stands in for a module, and imports it when one of its attributes is first read."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # doctest and pickle probe for such names
            raise AttributeError(name)
        attribute = self.__dict__[name] = getattr(import_module(self._module), name)
        return attribute


if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from scipy import special

    Floats: TypeAlias = NDArray[Any]  # NumPy's own stubs call weighted bin counts integers
    Ints: TypeAlias = NDArray[Any]
    Mask: TypeAlias = NDArray[Any]
else:
    np, special = _Deferred("numpy"), _Deferred("scipy.special")
    Floats = Ints = Mask = Any
