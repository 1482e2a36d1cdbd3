"""Reading rows by dotted paths, such as `requests.cpu`."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from operator import attrgetter
from types import NoneType
from typing import Any

import msgspec
from msgspec import inspect


def reader(path: str) -> Callable[[Any], Any]:
    """Gives a row's value at the path, or None where something on the way is unknown."""
    head, _, rest = path.partition(".")
    return _below(attrgetter(head), rest) if rest else attrgetter(head)


def values_at(path: str, rows: Sequence[object]) -> list[Any]:
    """What `reader` gives for each row, and several times as fast for a resource of an amount."""
    head, _, rest = path.partition(".")
    if rest and "." not in rest and set(map(type, amounts := list(map(attrgetter(head), rows)))) <= {dict, NoneType}:
        return [amount.get(rest) if amount else None for amount in amounts]
    return list(map(reader(path), rows))


def written_once(write: Callable[[Any], str], values: Sequence[Hashable], kinds: set[type]) -> Iterable[str]:
    """Replicas repeat their values, so most of a long column is written from memory. `kinds` are the values' types."""
    if {int, float} <= kinds:  # 1 and 1.0 would be one key.
        return map(write, values)
    return map({value: write(value) for value in set(values)}.__getitem__, values)


def _below(parent: Callable[[Any], Any], path: str) -> Callable[[Any], Any]:
    head, _, rest = path.partition(".")
    deeper = _below(lambda value: _child(value, head), rest) if rest else None

    def read(row: object) -> object:
        value = parent(row)
        # A resource's name may have dots of its own, so a dict may have all of the path as a key.
        if type(value) is dict and path in value:
            return value[path]
        return deeper(value) if deeper else _child(value, head)

    return read


def _child(value: object, name: str) -> object:
    if value is None:
        return None
    return value.get(name) if isinstance(value, dict) else getattr(value, name)


def sortable_paths(row: type[msgspec.Struct], resources: Sequence[str]) -> list[str]:
    """The path of every single value in a row, taking each of its dicts for an amount of these resources."""
    return list(_leaves(inspect.type_info(row), "", resources))


def _leaves(kind: inspect.Type, path: str, resources: Sequence[str]) -> Iterator[str]:
    match kind:
        case inspect.Metadata():
            yield from _leaves(kind.type, path, resources)
        case inspect.UnionType():
            known = (each for each in kind.types if not isinstance(each, inspect.NoneType))
            yield from _leaves(next(known), path, resources)
        case inspect.StructType():
            for field in kind.fields:
                yield from _leaves(field.type, f"{path}.{field.name}".lstrip("."), resources)
        case inspect.DictType():
            for resource in resources:
                yield from _leaves(kind.value_type, f"{path}.{resource}", resources)
        case inspect.CollectionType() | inspect.TupleType():
            pass
        case _:
            yield path
