"""What git stores in place of a file that Git LFS keeps."""

import re

_POINTER = re.compile(rb"version https://\S+/spec/v1\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\nsize \d+\s*")


def pointer_target(data: bytes) -> str | None:
    """The SHA-256 of the content that a pointer stands for. None if `data` is no pointer."""
    pointer = _POINTER.fullmatch(data)
    return pointer[1].decode() if pointer else None
