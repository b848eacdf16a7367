"""Write a zip archive with ISA-L, which deflates several times faster than the zlib inside `zipfile`."""

import struct
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from isal import isal_zlib

_VERSION, _DEFLATED, _FIRST_DAY = 20, 8, 0x21
_WINDOW_BITS = 10
"""A cell is most like the one before it, so a short window is quicker and compresses slices better."""


class Member(NamedTuple):
    name: str
    crc: int
    size: int
    deflated: list[bytes]


def member(name: str, chunks: Iterable[bytes]) -> Member:
    """Compress a file as its chunks are made, so that it is never in memory whole."""
    compressor, deflated, crc, size = isal_zlib.compressobj(1, wbits=-_WINDOW_BITS), [], 0, 0
    for chunk in chunks:
        deflated.append(compressor.compress(chunk))
        crc, size = isal_zlib.crc32(chunk, crc), size + len(chunk)
    return Member(name, crc, size, [*deflated, compressor.flush()])


def archive(members: Sequence[Member]) -> bytes:
    """Join the members, each after its header, the directory and the record that finds it (APPNOTE, section 4.3)."""
    body, directory, offset = [], [], 0
    for each in members:
        name = each.name.encode("ascii")
        length = sum(map(len, each.deflated))
        facts = struct.pack("<5H3I2H", _VERSION, 0, _DEFLATED, 0, _FIRST_DAY, each.crc, length, each.size, len(name), 0)
        header = b"PK\3\4" + facts + name
        directory.append(
            b"PK\1\2" + struct.pack("<H", _VERSION) + facts + struct.pack("<3H2I", 0, 0, 0, 0, offset) + name
        )
        body += [header, *each.deflated]
        offset += len(header) + length
    end = struct.pack("<4H2IH", 0, 0, len(members), len(members), sum(map(len, directory)), offset, 0)
    return b"".join([*body, *directory, b"PK\5\6", end])
