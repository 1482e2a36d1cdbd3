from datetime import datetime

import msgspec
import numpy as np
import pytest
import zstandard

from capacity.kube import columnar, document
from capacity.kube.errors import HeadroomError
from capacity.kube.node import Node
from capacity.kube.snapshot import Snapshot
from tests.builders import CASES, NOW, case, node, pod, snapshot

NAMES = [str(path.relative_to(CASES).with_suffix("")) for path in sorted(CASES.rglob("*.yaml"))]


def spelled_out(value):
    """Every field with its type, as pods and nodes are equal only to themselves."""
    if isinstance(value, msgspec.Struct):
        return type(value), spelled_out(msgspec.structs.astuple(value))
    return type(value), list(map(spelled_out, value)) if isinstance(value, tuple) else value


@pytest.mark.parametrize("name", NAMES)
def test_a_snapshot_comes_back_whole(name):
    original = case(name)
    assert spelled_out(document.load_export(document.dump(original))) == spelled_out(original)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        pytest.param(lambda data: b"{}", "not a Headroom snapshot", id="another file"),
        pytest.param(lambda data: data[:-20], "damaged", id="cut short"),
        pytest.param(lambda data: data[:60] + bytes([data[60] ^ 1]) + data[61:], "damaged", id="a flipped bit"),
        pytest.param(lambda data: data[:8] + b"\x63" + data[9:], "format 99, from a later", id="a later format"),
    ],
)
def test_an_unreadable_document_names_the_cause(spoil, cause):
    with pytest.raises(HeadroomError, match=cause):
        document.load(spoil(document.dump(case("accounting"))))


def exported(column):
    return document.MAGIC + bytes([document.VERSION]) + zstandard.compress(msgspec.msgpack.encode(column))


def test_what_recurs_is_shared_but_a_shape_stays_its_own():
    loaded = document.load(document.dump(snapshot(node("n1"), pod("a", cpu="1"), pod("b", cpu="1"))))
    first, second = (each.shape for each in loaded.pods)
    assert first is not second
    assert first.spec is second.spec


def test_a_field_that_a_document_lacks_has_its_default():
    taken_at = columnar.write([NOW], datetime)
    loaded = document.load(exported(columnar.Structs(1, {"taken_at": taken_at})))
    assert (loaded.taken_at, loaded.pods, loaded.object_counts) == (NOW, (), {})


@pytest.mark.parametrize(
    "fields",
    [
        pytest.param({}, id="a required field is missing"),
        pytest.param({"taken_at": columnar.write([NOW, NOW], datetime)}, id="too many cells"),
        pytest.param({"taken_at": columnar.write([7], int)}, id="another type"),
        pytest.param({"taken_at": columnar.Structs(1, {})}, id="another kind of column"),
        pytest.param({"taken_at": columnar.Picks(bytes(4), columnar.write([NOW], datetime))}, id="no default"),
    ],
)
def test_columns_of_something_else_are_damage(fields):
    with pytest.raises(HeadroomError, match="damaged"):
        document.load_export(exported(columnar.Structs(1, fields)))


def numbers(*values):
    return np.array(values, "<u4").tobytes()


@pytest.mark.parametrize(
    "namespaces",
    [
        pytest.param(columnar.Tuples(numbers(0, 0), columnar.Structs(9, {})), id="items of no list"),
        pytest.param(
            columnar.Picks(numbers(0), columnar.Tuples(numbers(0, 9), columnar.Structs(9, {}))), id="unpicked"
        ),
        pytest.param(
            columnar.Tuples(
                numbers(0, 3),
                columnar.Structs(3, {"later": columnar.Tuples(numbers(0, 9, 0, 9), columnar.Structs(9, {}))}),
            ),
            id="lists that overlap",
        ),
    ],
)
def test_an_export_cannot_hold_more_than_is_measured(namespaces):
    with pytest.raises(HeadroomError, match="damaged"):
        document.load_export(
            exported(columnar.Structs(1, {"taken_at": columnar.write([NOW], datetime), "namespaces": namespaces}))
        )


def test_a_column_past_the_most_rows_is_refused_by_its_length():
    rows = columnar.MAX_ROWS + 2
    for column in (
        columnar.Plain(msgspec.Raw(msgspec.msgpack.encode([0] * rows))),
        columnar.Picks(bytes(4 * rows), None),
    ):
        with pytest.raises(HeadroomError, match="length <="):
            document.load_export(exported(column))


def test_an_export_is_measured_as_if_nothing_were_shared(monkeypatch):
    labels = {f"key-{number}": "v" * 50 for number in range(200)}
    data = document.dump(Snapshot(NOW, nodes=tuple(Node(f"n{number}", labels) for number in range(100))))
    monkeypatch.setattr(document, "MAX_SIZE", 100 * 200 * 70)
    assert len(document.load_export(data).nodes) == 100
    monkeypatch.setattr(document, "MAX_SIZE", 100 * 200 * 50)
    with pytest.raises(HeadroomError, match="more than the limit"):
        document.load_export(data)
