"""The order in which written bars are played, given their repeats, endings and jumps."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from songs.score import check_size


@dataclass
class Signs:
    """Those of one written bar. Every bar under an ending's bracket has its numbers."""

    opens_repeat: bool = False
    closes_repeat: bool = False
    times: int = 2
    repeats_after_jump: bool = False
    endings: frozenset[int] = frozenset()
    segno: bool = False
    coda: bool = False
    to_coda: bool = False
    fine: bool = False
    da_capo: bool = False
    dal_segno: bool = False


def share_signs(together: Sequence[Signs]) -> None:
    """Gives each of the bars that sound together the signs of them all."""
    for sign in fields(Signs):
        if written := [value for bar in together if (value := getattr(bar, sign.name)) != sign.default]:
            for bar in together:
                setattr(bar, sign.name, written[0])


def played_order(bars: Sequence[Signs]) -> list[int]:
    """After a da capo or dal segno, no repeat is taken unless it says so, and the last ending is."""
    order: list[int] = []
    index = start = 0
    time_through = 1
    jumps_taken: set[int] = set()
    gone_back = False
    last_endings = _last_endings(bars)
    while index < len(bars):
        bar = bars[index]
        if bar.endings and (last_endings[index] if gone_back else time_through) not in bar.endings:
            index += 1
            continue
        left_endings = index > 0 and bars[index - 1].endings and not bar.endings
        if index != start and (bar.opens_repeat or left_endings):
            start, time_through = index, 1
        order.append(index)
        check_size(bars=len(order))
        most = max(2, last_endings[index]) if bar.endings and index != start else bar.times
        repeats = not gone_back or (bar.repeats_after_jump and not bar.endings)
        if bar.closes_repeat and repeats and time_through < most:
            index, time_through = start, time_through + 1
        elif gone_back and bar.fine:
            break
        elif (
            gone_back and bar.to_coda and (codas := [n for n in range(index + 1, len(bars)) if bars[n].coda])
        ):
            index = start = codas[0]
            gone_back, time_through = False, 1
        elif (bar.da_capo or bar.dal_segno) and index not in jumps_taken:
            jumps_taken.add(index)
            segnos = [n for n in range(index + 1) if bars[n].segno and bar.dal_segno]
            index = start = segnos[-1] if segnos else 0
            gone_back, time_through = True, 1
        else:
            gone_back = gone_back and index not in jumps_taken
            index += 1
            if bar.closes_repeat:
                start, time_through = index, 1
    return order


def _last_endings(bars: Sequence[Signs]) -> list[int]:
    """For each bar, the highest number among the brackets that follow one another with its own, or 0."""
    runs: list[set[int]] = []
    for index, bar in enumerate(bars):
        before = bars[index - 1].endings if index else frozenset()
        goes_on = before and bar.endings and (bar.endings == before or not bar.endings & runs[-1])
        runs.append(runs[-1] if goes_on else set())
        runs[-1] |= bar.endings
    return [max(numbers, default=0) for numbers in runs]
