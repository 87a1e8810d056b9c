"""The input and output of a program in a container, with the time limits that the SDK's readers lack."""

import struct
from typing import Any

_HEADER = struct.Struct(">4xL")


class Stream:
    def __init__(self, attached: Any) -> None:
        """`attached` is what the SDK returns as a socket."""
        self._attached = attached
        self._socket = getattr(attached, "_sock", attached)
        self._pending = bytearray()

    def send(self, text: str) -> None:
        """As `read -d ''` takes it."""
        self._socket.settimeout(60)
        self._socket.sendall(text.replace("\0", "").encode(errors="replace") + b"\0")

    def read(self, seconds: float) -> bytes | None:
        """What came in that time, which may be nothing, or `None` at the end."""
        self._socket.settimeout(max(seconds, 0.001))
        try:
            received = self._socket.recv(1 << 16)
        except TimeoutError:
            return b""
        except ConnectionResetError:
            return None
        self._pending += received
        frames = []
        while len(self._pending) >= _HEADER.size:
            if (end := _HEADER.size + _HEADER.unpack_from(self._pending)[0]) > len(self._pending):
                break
            frames.append(self._pending[_HEADER.size : end])
            del self._pending[:end]
        return b"".join(frames) if received else None

    def close(self) -> None:
        self._attached.close()
        self._socket.close()
