"""Arrays that stay compressed until someone reads them."""

from functools import cached_property
from typing import Generic, TypeAlias, TypeVar

import numpy as np
import zstandard
from numpy.typing import NDArray

T = TypeVar("T", bound=np.generic)
Stored: TypeAlias = tuple[str, tuple[int, ...], bytes]
"""Element type, shape and compressed bytes."""


class Packed(Generic[T]):
    """Most questions need a small part of a day, so each of its arrays is unpacked on its own."""

    @classmethod
    def of(cls, array: NDArray[T]) -> "Packed[T]":
        packed = cls()
        packed.array = array
        return packed

    @classmethod
    def from_stored(cls, stored: Stored) -> "Packed[T]":
        packed = cls()
        packed.stored = stored
        return packed

    @cached_property
    def array(self) -> NDArray[T]:
        return self.rows(slice(None))

    def rows(self, rows: NDArray[np.int64] | slice) -> NDArray[T]:
        """Some of the array, without keeping the rest."""
        if "array" in self.__dict__:
            return self.array[rows]
        name, shape, data = self.stored
        element = np.dtype(name)
        planes = np.frombuffer(zstandard.decompress(data), np.uint8).reshape(element.itemsize, *shape)
        return np.stack([plane[rows] for plane in planes], axis=-1).view(element)[..., 0]

    @cached_property
    def stored(self) -> Stored:
        # First every number's first byte, then every second byte: alike bytes together compress far better.
        planes = np.ascontiguousarray(self.array).reshape(-1).view(np.uint8).reshape(-1, self.array.itemsize).T
        compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
        return self.array.dtype.str, self.array.shape, compressor.compress(planes.tobytes())
