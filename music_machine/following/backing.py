"""A recording that has been aligned to a score, as it is stored: a header in JSON, then 16-bit samples."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from songs.audience import worded
from songs.errors import BadInput
from songs.files import write_whole

RATE = 44_100
_REPLACE_IT = "This song's backing cannot be read. Replace it in the Library, under More."
_VERSION = 1
_LONGEST_HEADER = 2**22


@dataclass(frozen=True)
class Backing:
    written_s: NDArray[np.float64]
    recorded_s: NDArray[np.float64]
    """Where the recording is at each of the written times. Both rise."""
    samples: NDArray[np.int16]

    def save(self, path: Path) -> None:
        times = {
            "written_s": self.written_s.round(4).tolist(),
            "recorded_s": self.recorded_s.round(4).tolist(),
        }
        header = json.dumps({"format": "fipple-backing", "version": _VERSION, **times})
        write_whole(path, f"{header}\n".encode() + self.samples.astype("<i2").tobytes())


def read_backing(path: Path) -> Backing:
    """Whole, as the sound must never wait for a disk."""
    try:
        with path.open("rb") as file:
            header = json.loads(file.readline(_LONGEST_HEADER))
            if header["version"] != _VERSION:
                raise BadInput(
                    worded(f"{path} is from a newer Fipple. Upgrade, or give --backing again.", _REPLACE_IT)
                )
            times = np.array([header["written_s"], header["recorded_s"]], np.float64)
            return Backing(times[0], times[1], np.frombuffer(file.read(), "<i2"))
    except BadInput:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BadInput(
            worded(f"The backing {path} cannot be read. Give --backing again.", _REPLACE_IT)
        ) from error
