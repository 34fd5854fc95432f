"""What saved trees and models are wrapped in: a mark, a version, a header, a body and a checksum."""

import hashlib
import os
import struct
from typing import NamedTuple

from playout._files import write_atomically
from playout.contract.errors import FileError

LARGEST_HEADER = 1 << 28
_PREFIX = struct.Struct("<16sIIQ")  # the mark, the version, the sizes of the header and of the body
_CHECKSUM_BYTES = 32


class Container(NamedTuple):
    mark: bytes  # the file's first 16 bytes
    version: int  # that is written, and the newest that is read
    noun: str  # what error messages call such a file

    def write(self, path: str | os.PathLike[str], header: bytes, body: bytes | bytearray) -> None:
        front = _PREFIX.pack(self.mark, self.version, len(header), len(body)) + header
        checksum = hashlib.sha256(front)
        checksum.update(body)
        write_atomically(path, front, body, checksum.digest())

    def read(self, path: str | os.PathLike[str]) -> tuple[bytes, bytearray]:
        with open(path, "rb") as file:
            prefix = file.read(_PREFIX.size)
            if not prefix or not self.mark.startswith(prefix[: len(self.mark)]):
                raise FileError(path, f"is not a {self.noun}" if prefix else "is empty")
            if len(prefix) < _PREFIX.size:
                raise FileError(path, "is cut short")
            _, version, header_size, body_size = _PREFIX.unpack(prefix)
            if version > self.version:
                raise FileError(
                    path, f"has format {version}, from a newer Playout; this one reads up to {self.version}"
                )
            size = os.fstat(file.fileno()).st_size
            expected = _PREFIX.size + header_size + body_size + _CHECKSUM_BYTES
            if size != expected or header_size > LARGEST_HEADER:
                problem = "cut short or damaged" if size < expected else "damaged"
                raise FileError(path, f"is {problem}: it has {size:,} bytes, and should have {expected:,}")
            header, body = file.read(header_size), bytearray(body_size)
            file.readinto(body)
            checksum = hashlib.sha256(prefix + header)
            checksum.update(body)
            if checksum.digest() != file.read():
                raise FileError(path, "is damaged: its checksum is wrong")
        return header, body
