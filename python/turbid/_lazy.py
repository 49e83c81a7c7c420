"""Arrays of which only the part that is selected is read, as in xarray's own back ends."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from xarray.backends import BackendArray
from xarray.core import indexing

from ._library import call, encode

if TYPE_CHECKING:
    from ._datasets import Opener

# Reading this many bins that are not wanted costs about as much as another call.
_SPARE_BINS = 1 << 12


class _Part(BackendArray):
    """The values (0) or the errors (1) that `function` reads."""

    def __init__(self, use: Opener, function: Callable[..., Any], name: str, shape: tuple[int, ...], part: int) -> None:
        self.shape, self.dtype = shape, np.dtype(np.float64)
        self._use, self._function, self._name, self._part = use, function, name, part

    def __deepcopy__(self, _: object) -> _Part:
        return self

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.OUTER, self._read)

    def _read(self, key: tuple[Any, ...]) -> NDArray[np.float64]:
        """One call for each index along the first axes reads a block of the last ones."""
        chosen = [np.arange(size)[part] for size, part in zip(self.shape, key)]
        lists = [np.atleast_1d(indices) for indices in chosen]
        outer = 0
        while math.prod(self.shape[outer:]) > math.prod(map(len, lists[outer:])) + _SPARE_BINS:
            outer += 1
        values = np.empty([len(indices) for indices in lists])
        block = [np.empty(self.shape[outer:]) for _ in range(2)]
        within = () if all(map(_is_whole, lists[outer:], self.shape[outer:])) else np.ix_(*lists[outer:])
        with self._use() as result:
            for place in itertools.product(*map(range, values.shape[:outer])):
                start = [*(indices[i] for indices, i in zip(lists, place)), *(0 for _ in self.shape[outer:])]
                first = int(np.ravel_multi_index(start, self.shape))
                call(self._function, result, encode(self._name), first, block[0].size, *(b.ctypes.data for b in block))
                values[place] = block[self._part][within]
        return values.reshape([len(indices) for indices in chosen if np.ndim(indices)])


def _is_whole(indices: NDArray[Any], size: int) -> bool:
    return np.array_equal(indices, np.arange(size))


def lazy_arrays(use: Opener, function: Callable[..., Any], name: str, shape: tuple[int, ...]) -> list[Any]:
    """The values and their errors."""
    return [indexing.LazilyIndexedArray(_Part(use, function, name, shape, part)) for part in range(2)]
