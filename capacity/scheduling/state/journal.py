"""Undo."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Journal(list[Callable[[], object]]):
    """For each change, in order, the call that takes it back."""

    is_kept = False
    """Not before the first checkpoint, as there is nothing to go back to."""

    def checkpoint(self) -> int:
        self.is_kept = True
        return len(self)

    def note(self, undo: Callable[..., object], *arguments: object) -> None:
        if self.is_kept:
            self.append(partial(undo, *arguments))

    def put(self, mapping: dict[K, V], key: K, value: V | None) -> None:
        """Sets the key, or deletes it for None."""
        self.note(_put, mapping, key, mapping.get(key))
        _put(mapping, key, value)

    def rewind(self, length: int) -> None:
        for _ in range(len(self) - length):
            self.pop()()


def _put(mapping: dict[K, V], key: K, value: V | None) -> None:
    if value is None:
        mapping.pop(key, None)
    else:
        mapping[key] = value
