"""Values of any type, laid out a column for each field, with each distinct value once.

A cluster repeats itself: tolerations, sizes, labels and nodes recur in thousands of pods. Reading each once and sharing
it takes under half the time and memory of reading object by object.
"""

from collections.abc import Hashable, Sequence
from functools import cache
from itertools import chain, pairwise, repeat
from operator import attrgetter
from types import NoneType, UnionType
from typing import Annotated, Any, TypeAlias, Union, cast, get_args, get_origin

import msgspec
import numpy as np
from msgspec import NODEFAULT
from numpy.typing import NDArray

MAX_ROWS = 10**7
_NUMBER = np.dtype("<u4")
_Numbers: TypeAlias = Annotated[bytes, msgspec.Meta(max_length=(MAX_ROWS + 1) * _NUMBER.itemsize)]
_STRUCT_SIZE = 8.0
_raw_cells = msgspec.msgpack.Decoder(Annotated[list[msgspec.Raw], msgspec.Meta(max_length=MAX_ROWS)]).decode
_encode = msgspec.msgpack.Encoder().encode
_fields = cache(msgspec.structs.fields)


class Plain(msgspec.Struct, tag=0, array_like=True):
    """The cells as one MessagePack list."""

    values: msgspec.Raw


class Structs(msgspec.Struct, tag=1, array_like=True):
    """Cells that are structs, as a column for each field."""

    count: Annotated[int, msgspec.Meta(ge=0, le=MAX_ROWS)]
    fields: dict[str, "Column"]
    """Without those that are at their default throughout. That is also how a field can be added later."""


class Tuples(msgspec.Struct, tag=2, array_like=True):
    """Cells that are tuples of structs, as one column of all their items."""

    bounds: _Numbers
    """Where each cell starts among the items, and where the last one ends."""
    items: "Column"


class Picks(msgspec.Struct, tag=3, array_like=True):
    """Cells of which some recur or are at their default."""

    numbers: _Numbers
    """Each cell's place among the distinct values, from 1. The field's default is 0."""
    distinct: "Column"


Column: TypeAlias = Plain | Structs | Tuples | Picks


def write(cells: Sequence[Any], kind: Any, default: object = NODEFAULT) -> Column:
    """`kind` is the annotation of one cell."""
    kind = _without_none(kind)
    keys = _keys(cells, kind)
    distinct = {key: cell for key, cell in dict(zip(keys, cells, strict=True)).items() if cell != default}
    values = _write_distinct(list(distinct.values()), kind)
    if len(distinct) == len(cells):
        return values
    places = {key: place for place, key in enumerate(distinct, 1)}
    return Picks(np.fromiter(map(places.get, keys, repeat(0)), _NUMBER, len(keys)).tobytes(), values)


def _keys(cells: Sequence[Any], kind: Any) -> Sequence[Hashable]:
    """Equal for the cells that may be one object."""
    if kind in (str, int, bool):
        return cells
    if len(cells) == 1 or (_is_struct(kind) and not kind.__struct_config__.eq):
        return list(map(id, cells))
    return list(map(_encode, cells))


def _write_distinct(cells: list[Any], kind: Any) -> Column:
    if _is_struct(kind):
        fields = {}
        for field in _fields(kind):
            column, default = list(map(attrgetter(field.name), cells)), _default(field)
            if column.count(default) < len(column):
                fields[field.name] = write(column, field.type, default)
        return Structs(len(cells), fields)
    if item := _struct_in(kind):
        return Tuples(np.cumsum([0, *map(len, cells)]).astype(_NUMBER).tobytes(), write([*chain(*cells)], item))
    return Plain(msgspec.Raw(_encode(cells)))


def read(column: Column, kind: Any, default: object = NODEFAULT) -> list[Any]:
    """Raises `LookupError`, `ValueError` or `msgspec.ValidationError` for a column of something else."""
    kind = _without_none(kind)
    match column:
        case Picks():
            numbers = np.frombuffer(column.numbers, _NUMBER)
            if default is NODEFAULT and not numbers.all():
                raise ValueError("a value is missing")
            values = [default, *read(column.distinct, kind)]
            return cast(list[Any], np.fromiter(values, object, len(values)).take(numbers).tolist())
        case Structs() if _is_struct(kind):
            return _read_structs(column, kind)
        case Tuples() if item := _struct_in(kind):
            items = tuple(read(column.items, item))
            return [items[start:end] for start, end in pairwise(np.frombuffer(column.bounds, _NUMBER).tolist())]
        case Plain():
            return msgspec.msgpack.decode(column.values, type=list[kind])
    raise ValueError("a column is of the wrong kind")


def _read_structs(column: Structs, struct: Any) -> list[Any]:
    arguments: list[Any] = []
    for field in _fields(struct) if column.count else ():
        if field.required or field.name in column.fields:
            arguments.append(read(column.fields[field.name], field.type, _default(field)))
            if len(arguments[-1]) != column.count:
                raise ValueError("its columns differ in length")
        else:
            arguments.append(repeat(_default(field), column.count))
    return list(map(struct, *arguments)) if arguments else [struct() for _ in range(column.count)]


class TooLarge(Exception):
    pass


def check_size(column: Column, most: int) -> None:
    """Raises `TooLarge` if it would take more than about `most` bytes with nothing shared. No cell is built.

    Whatever a column holds must belong to some cell, as `write` leaves it, or it would be read without being counted.
    """
    _sizes(column, most)


def _sizes(column: Column, most: int) -> NDArray[np.float64]:
    match column:
        case Picks():
            numbers, distinct = np.frombuffer(column.numbers, _NUMBER), _sizes(column.distinct, most)
            sizes = np.append(1.0, distinct).take(numbers)
            if np.count_nonzero(np.bincount(numbers)[1:]) != len(distinct):
                raise ValueError("a value is left over")
        case Structs():
            sizes = np.full(column.count, _STRUCT_SIZE)
            for field in column.fields.values():
                if len(more := _sizes(field, most)) != column.count:
                    raise ValueError("its columns differ in length")
                sizes = _at_most(sizes + more, most)
        case Tuples():
            bounds, items = np.frombuffer(column.bounds, _NUMBER), _sizes(column.items, most)
            if bounds[0] != 0 or bounds[-1] != len(items) or (bounds[1:] < bounds[:-1]).any():
                raise ValueError("its lists are out of order")
            sizes = 1.0 + np.diff(np.append(0.0, items.cumsum()).take(bounds))
        case Plain():
            sizes = np.fromiter(map(len, _raw_cells(column.values)), np.float64)
    return _at_most(sizes, most)


def _at_most(sizes: NDArray[np.float64], most: int) -> NDArray[np.float64]:
    if sizes.sum() > most:
        raise TooLarge
    return sizes


def _default(field: msgspec.structs.FieldInfo) -> object:
    return field.default if field.default_factory is NODEFAULT else field.default_factory()


def _is_struct(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, msgspec.Struct)


def _struct_in(kind: Any) -> Any:
    """For `tuple[SomeStruct, ...]`."""
    return get_args(kind)[0] if get_origin(kind) is tuple and _is_struct(get_args(kind)[0]) else None


@cache
def _without_none(kind: Any) -> Any:
    """A field that may be None has that as its default."""
    members = get_args(kind) if get_origin(kind) in (UnionType, Union) else ()
    return Union[tuple(each for each in members if each is not NoneType)] if NoneType in members else kind  # noqa: UP007
