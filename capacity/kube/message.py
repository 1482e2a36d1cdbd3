"""Sentences whose names stay structured until it is known who reads them."""

from collections.abc import Callable
from typing import Any

import msgspec

HIDDEN = "(another tenant's)"


class Ref(msgspec.Struct, frozen=True, order=True, gc=False, cache_hash=True):
    """Something in a namespace, or the namespace itself."""

    namespace: str
    kind: str
    name: str

    @classmethod
    def to_namespace(cls, name: str) -> "Ref":
        return cls(name, "Namespace", name)

    @classmethod
    def confidential(cls, text: str) -> "Ref":
        """Words that could name any tenant. They are in no namespace, so no limited viewer may see them."""
        return cls("", "Namespace", text)

    def __str__(self) -> str:
        return self.name if self.kind == "Namespace" else f"{self.namespace}/{self.name}"


class Message:
    """For example `Message("gave way to ", pod.ref)`.

    Not a Struct, so that whoever encodes one has to say how: `encode_message` to store it, `text` to show it.
    """

    __slots__ = ("parts",)

    def __init__(self, *parts: "str | Ref | Message") -> None:
        self.parts: tuple[str | Ref, ...] = ()
        for part in parts:
            self.parts += part.parts if isinstance(part, Message) else (part,)

    def text(self, may_see: Callable[[str], bool]) -> str:
        """The sentence, less the names from namespaces that the reader may not see."""
        return "".join(str(part) if isinstance(part, str) or may_see(part.namespace) else HIDDEN for part in self.parts)

    def __str__(self) -> str:
        return "".join(map(str, self.parts))

    def __repr__(self) -> str:
        return f"Message{self.parts!r}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and self.parts == other.parts

    def __hash__(self) -> int:
        return hash(self.parts)


def encode_message(value: object) -> tuple[str | Ref, ...]:
    """msgspec's `enc_hook` for storing messages whole."""
    if not isinstance(value, Message):
        raise NotImplementedError(f"cannot store a {type(value).__name__}")
    return value.parts


def decode_message(wanted: type, parts: Any) -> object:
    """msgspec's `dec_hook` for what `encode_message` stored. It is also asked about plain data of the type `object`."""
    if wanted is object:
        return parts
    if wanted is not Message:
        raise NotImplementedError(f"cannot load a {wanted.__name__}")
    return Message(*[part if type(part) is str else Ref(**part) for part in parts])
