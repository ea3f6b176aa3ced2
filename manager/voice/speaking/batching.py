"""How much of the waiting text to give the voice at once.

Long batches sound better and short ones are ready sooner. So a batch is the longest that will be ready
before the audio that is already queued runs out.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from manager.reply.phrases import SENTENCE_END

LONGEST_BATCH = 140
_SAFETY = 1.5
_MARGIN_S = 0.15
_FEWEST_WORDS_IN_A_HURRY = 4


@dataclass(frozen=True)
class Batch:
    words: int
    spare_s: float
    """How long it can wait for the rest of its sentence."""


def next_batch(phrases: Sequence[str], audio_left_s: float, line: tuple[float, float]) -> Batch:
    """`line` is the voice's predicted seconds for each character, and for each batch."""

    def spare_s(text: str) -> float:
        return audio_left_s - _MARGIN_S - _SAFETY * (line[0] * len(text) + line[1])

    def fits(text: str) -> bool:
        return len(text) <= LONGEST_BATCH and spare_s(text) >= 0

    choices = [" ".join(phrases[:count]) for count in range(1, min(len(phrases), LONGEST_BATCH) + 1)]
    if not (fitting := list(filter(fits, choices))):
        return Batch(_in_a_hurry(phrases[0].split(), fits), 0.0)
    best = next(filter(SENTENCE_END.search, reversed(fitting)), fitting[-1])
    may_grow = len(fitting) == len(phrases) and not SENTENCE_END.search(best)
    return Batch(len(best.split()), spare_s(best) if may_grow else 0.0)


def _in_a_hurry(words: list[str], fits: Callable[[str], bool]) -> int:
    """Even one phrase would be late. A long one is split, leaving the rest enough to sound like speech."""
    counts = range(_FEWEST_WORDS_IN_A_HURRY, len(words) - 2)
    return max((n for n in counts if fits(" ".join(words[:n]))), default=min(counts, default=len(words)))
