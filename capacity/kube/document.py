"""A snapshot as it is stored and exported: `HEADROOM`, a version byte, then its columns as MessagePack under zstd."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import msgspec
import zstandard

from capacity.kube import columnar
from capacity.kube.errors import HeadroomError
from capacity.kube.snapshot import Snapshot

MAGIC = b"HEADROOM"
VERSION = 1
MAX_SIZE = 2**30
"""Unpacked. 150,000 pods take under a tenth of it."""


def dump(snapshot: Snapshot) -> bytes:
    compressor = zstandard.ZstdCompressor(level=6, write_checksum=True)
    return MAGIC + bytes([VERSION]) + compressor.compress(msgspec.msgpack.encode(columnar.write([snapshot], Snapshot)))


def load(data: bytes) -> Snapshot:
    with _opened(data) as column:
        return _read(column)


def load_export(data: bytes) -> Snapshot:
    """For a file from elsewhere, in which a few shared values could stand for a cluster of any size."""
    with _opened(data) as column:
        columnar.check_size(column, MAX_SIZE)
        return _read(column)


def _read(column: columnar.Column) -> Snapshot:
    [snapshot] = columnar.read(column, Snapshot)
    return cast(Snapshot, snapshot)


@contextmanager
def _opened(data: bytes) -> Iterator[columnar.Column]:
    if not data.startswith(MAGIC) or len(data) == len(MAGIC):
        raise HeadroomError("This is not a Headroom snapshot.")
    if (version := data[len(MAGIC)]) != VERSION:
        raise HeadroomError(f"This snapshot has format {version}, from a later Headroom. Upgrade to read it.")
    compressed = data[len(MAGIC) + 1 :]
    try:
        if zstandard.frame_content_size(compressed) > MAX_SIZE:
            raise columnar.TooLarge
        yield msgspec.msgpack.decode(zstandard.decompress(compressed), type=columnar.Column)
    except columnar.TooLarge as error:
        raise HeadroomError(f"This snapshot unpacks to more than the limit of {MAX_SIZE >> 30} GiB.") from error
    except (zstandard.ZstdError, msgspec.MsgspecError, LookupError, ValueError, RecursionError) as error:
        raise HeadroomError(f"This snapshot is damaged: {error}.") from error
