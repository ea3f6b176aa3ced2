"""Changes a file that a person may be editing at the same moment."""

import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from songs.errors import BadInput
from songs.files import flush_to_disk, read_bytes

_MOST_TRIES = 20
_PAUSE_S = 0.05


def rewrite(path: Path, change: Callable[[bytes], bytes]) -> None:
    """`change` gets the latest content, again if need be. The file is never seen half written."""
    draft, overtaken = path.with_name(f".{path.name}.fipple"), None
    try:
        for tries_left in reversed(range(_MOST_TRIES)):
            seen = read_bytes(path)
            changed = change(overtaken or seen)
            if changed == seen:
                return
            draft.unlink(missing_ok=True)
            with draft.open("xb") as file:
                file.write(changed)
                file.flush()
                flush_to_disk(file.fileno())
            shutil.copymode(path, draft)
            with path.open("rb") as old:
                if old.read() != seen:
                    overtaken = None
                    continue
                if os.name == "nt":
                    old.close()
                try:
                    draft.replace(path)
                except PermissionError:
                    if os.name != "nt" or not tries_left:
                        raise
                    # Windows refuses while an editor has it open, and that editor may be saving.
                    time.sleep(_PAUSE_S)
                    continue
                # A save that came in the instant before went into the old file, which is still open here.
                if old.closed or old.seek(0) or (overtaken := old.read()) == seen:
                    return
        raise BadInput("It keeps changing. Finish editing it, and try again.")
    finally:
        draft.unlink(missing_ok=True)
