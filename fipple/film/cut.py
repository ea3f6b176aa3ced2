"""Which part of a reel is filmed."""

import math
import re
from dataclasses import dataclass

from manager.replay.transport import as_clock
from songs.errors import BadInput

LONGEST_S = 4 * 3600
_TIME = re.compile(r"\d{1,7}(?::[0-5]\d){0,2}(?:\.\d{1,6})?", re.ASCII)


@dataclass(frozen=True)
class Cut:
    from_s: float = 0.0
    to_s: float = math.inf

    @property
    def length_s(self) -> float:
        return self.to_s - self.from_s

    def within(self, length_s: float) -> "Cut":
        if self.from_s >= length_s:
            raise BadInput(f"It ends at {as_clock(length_s)}. Give --from an earlier time.")
        cut = Cut(self.from_s, min(self.to_s, length_s))
        if cut.length_s > LONGEST_S:
            raise BadInput(
                f"A film lasts at most {LONGEST_S // 3600} hours. Choose a part with --from and --to."
            )
        return cut


def read_cut(begin: str | None, end: str | None) -> Cut:
    cut = Cut(
        0.0 if begin is None else _seconds("--from", begin),
        math.inf if end is None else _seconds("--to", end),
    )
    if cut.length_s <= 0:
        raise BadInput("That part has no length. Give --to a later time than --from.")
    return cut


def _seconds(flag: str, text: str) -> float:
    if not _TIME.fullmatch(text.strip()):
        raise BadInput(f"{flag} {text[:30]!r} is not a time. Write it like 90, 1:30 or 1:02:30.5.")
    return sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))
