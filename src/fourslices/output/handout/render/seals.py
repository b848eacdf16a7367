"""Each page's file ends with a comment that holds its checksum, so that a later run can tell that it is untouched."""

import zlib
from pathlib import Path

from fourslices.files.writing import ending

_PNG_END = b"\0\0\0\0IEND\xaeB`\x82"
_REPLACED = {".png": _PNG_END, ".docx": b"\0\0"}
"""The ending that a seal takes the place of. A zip ends with the length of its comment."""


def sealed(data: bytes, suffix: str) -> bytes:
    body = data.removesuffix(_REPLACED.get(suffix, b""))
    return body + _seal(body, suffix)


def is_sealed(path: Path) -> bool:
    data, suffix = path.read_bytes(), ending(path)
    body = data[: -len(_seal(b"", suffix))]
    return data == body + _seal(body, suffix)


def _seal(body: bytes, suffix: str) -> bytes:
    comment = b"fourslices %08x" % zlib.crc32(body)
    match suffix:
        case ".pdf":
            return b"\n%" + comment + b"\n"
        case ".docx":
            return len(comment).to_bytes(2, "little") + comment
        case ".png":
            chunk = b"tEXtComment\0" + comment
            return (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) + _PNG_END
        case _:
            return b"<!-- " + comment + b" -->\n"
