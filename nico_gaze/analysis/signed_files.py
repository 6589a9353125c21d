"""Files that a study writes anew each time, unless somebody else has made or edited them.

Each ends with the checksum of its text, in a comment that neither XML nor Markdown shows.
"""

import hashlib
from pathlib import Path

from nico_gaze.files import replacing

MARK = b"\n<!-- nico_gaze "


def _signed(content: bytes) -> bytes:
    return content + MARK + hashlib.sha256(content).hexdigest()[:16].encode() + b" -->\n"


def is_untouched(path: Path) -> bool:
    content = path.read_bytes().replace(b"\r\n", b"\n")  # as Git may check it out
    return content == _signed(content.rpartition(MARK)[0])


def sign(path: Path) -> None:
    """For a file that a library has just written."""
    with replacing(path) as scratch:
        scratch.write_bytes(_signed(path.read_bytes()))


def renew(path: Path, text: str | None) -> bool:
    """Writes the file, or for None removes it. False if it is somebody's own, and so stays as it is."""
    if path.exists() and not (path.is_file() and is_untouched(path)):
        return False
    if text is None:
        path.unlink(missing_ok=True)
    else:
        with replacing(path) as scratch:
            scratch.write_bytes(_signed(text.encode()))
    return True
