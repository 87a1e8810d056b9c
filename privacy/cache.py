"""What was found in each private file, kept for the next audit.

An entry is encrypted with a key derived from the file's own bytes, so only someone who has that file can read
it. The key also covers all that decides the result, so a stale entry is never found.
"""

import hashlib
import hmac
import json
import os
import sys
import tempfile
import zlib
from pathlib import Path
from typing import Any

from privacy.detection.detector import Detector
from privacy.values import AuditError

_NONCE = 12


def _identity(detector: Detector, encoding: str | None) -> bytes:
    package, ner = Path(__file__).parent, detector.arguments[0]
    code = [path for path in sorted(package.rglob("*")) if path.is_file() and path.suffix != ".pyc"]
    libraries = sorted({path.name for folder in sys.path for path in Path(folder).glob("*.dist-info")})
    model = [path for path in sorted(Path(ner).rglob("*")) if path.is_file()] if ner else []
    stamps = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in model]
    settings = sys.version, libraries, ner, stamps, encoding, detector.config.model_dump_json()
    return hashlib.sha256(b"\0".join([ascii(settings).encode(), *map(Path.read_bytes, code)])).digest()


class Cache:
    def __init__(self, folder: Path, detector: Detector, encoding: str | None) -> None:
        self._folder = folder
        self._identity = _identity(detector, encoding)
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise AuditError(f"--cache {folder}: {error.strerror}") from None

    def key(self, name: str, data: bytes) -> bytes:
        return hmac.digest(self._identity + ascii(name).encode(), data, "sha256")

    def _path(self, key: bytes) -> Path:
        return self._folder / hashlib.sha256(key).hexdigest()

    def get(self, key: bytes) -> Any:
        """None if there is no entry, or if it was damaged or altered."""
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        try:
            sealed = self._path(key).read_bytes()
            return json.loads(zlib.decompress(AESGCM(key).decrypt(sealed[:_NONCE], sealed[_NONCE:], None)))
        except (OSError, InvalidTag, ValueError):
            return None

    def put(self, key: bytes, entry: Any) -> None:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        nonce = os.urandom(_NONCE)
        sealed = AESGCM(key).encrypt(nonce, zlib.compress(json.dumps(entry).encode(), 1), None)
        with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as draft:
            draft.write(nonce + sealed)
        Path(draft.name).replace(self._path(key))
