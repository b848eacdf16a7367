"""Write a zip archive with ISA-L, which deflates several times faster than the zlib inside `zipfile`."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from isal import isal_zlib

_VERSION, _DEFLATED, _FIRST_DAY = 20, 8, 0x21


class Member(NamedTuple):
    name: str
    crc: int
    size: int
    deflated: bytes


def member(name: str, data: bytes) -> Member:
    return Member(name, isal_zlib.crc32(data), len(data), isal_zlib.compress(data, 1, wbits=-15))


def archive(members: Sequence[Member]) -> bytes:
    """Join the members, each after its header, the directory and the record that finds it (APPNOTE, section 4.3)."""
    body, directory, offset = [], [], 0
    for each in members:
        name = each.name.encode("ascii")
        sizes = each.crc, len(each.deflated), each.size, len(name)
        facts = struct.pack("<5H3I2H", _VERSION, 0, _DEFLATED, 0, _FIRST_DAY, *sizes, 0)
        header = b"PK\3\4" + facts + name
        directory.append(
            b"PK\1\2" + struct.pack("<H", _VERSION) + facts + struct.pack("<3H2I", 0, 0, 0, 0, offset) + name
        )
        body += [header, each.deflated]
        offset += len(header) + len(each.deflated)
    end = struct.pack("<4H2IH", 0, 0, len(members), len(members), sum(map(len, directory)), offset, 0)
    return b"".join([*body, *directory, b"PK\5\6", end])
