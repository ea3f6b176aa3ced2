"""How long each note is held: staccato, slurs, the tongue, and where a wind player breathes."""

from collections.abc import Sequence
from itertools import pairwise

from music_machine.performing.played import Played
from songs.score import Score

_STACCATO, _STACCATISSIMO, _PORTATO, _LONGEST_STACCATO_S, _SHORTEST_S = 0.45, 0.3, 0.62, 0.3, 0.05
_GAP_SHARE, _WIDEST_GAP_S, _OVERLAP_S = 0.14, 0.05, 0.015
_LIFT_SHARE, _WIDEST_LIFT_S = 0.22, 0.12
_BREATH_S, _BREATH_SHARE, _LONGEST_ON_ONE_BREATH_S, _SOONEST_BREATH_S = 0.25, 0.35, 8.0, 2.0
_BARS_IN_A_PHRASE = 2


def set_touch(notes: Sequence[Played], blown: bool) -> None:
    """`notes` are in the order of their onsets."""
    beginning: dict[tuple[int, float], list[Played]] = {}
    for played in notes:
        beginning.setdefault((played.note.staff, round(played.onset_s, 4)), []).append(played)
    for played in notes:
        note, length_s = played.note, played.length_s
        following = beginning.get((note.staff, round(played.written_end_s, 4)), [])
        repeats = any(each.note.pitch == note.pitch for each in following)
        if "staccato" in note.marks:
            played.end_s = played.onset_s + _staccato_s(played)
        elif "legato" in note.marks and following and not repeats and "breath" not in note.signs:
            played.end_s += 0.0 if blown else _OVERLAP_S
            for each in following:
                each.slurred = True
        elif played.slurred and not {"legato", "fermata"} & {*note.marks} and "tenuto" not in note.signs:
            played.end_s -= min(_WIDEST_LIFT_S, _LIFT_SHARE * length_s)
        elif "breath" in note.signs:
            _breathe_after(played)
        elif following:
            gap_s = min(_WIDEST_GAP_S, _GAP_SHARE * length_s)
            played.end_s -= gap_s / 3 if "tenuto" in note.signs and not repeats else gap_s


def _staccato_s(played: Played) -> float:
    signs = played.note.signs
    if "tenuto" in signs:
        return _PORTATO * played.length_s
    share = _STACCATISSIMO if "staccatissimo" in signs else _STACCATO
    return min(played.length_s, _LONGEST_STACCATO_S, max(_SHORTEST_S, share * played.length_s))


def add_breaths(line: Sequence[Played], score: Score) -> None:
    """Where no rest or breath mark comes in time. The breath is taken out of a note, and never adds time."""
    breathed_s, places = line[0].onset_s, list[Played]()
    for played, following in pairwise(line):
        if following.onset_s - played.end_s >= _BREATH_S - 1e-6 or "breath" in played.note.signs:
            breathed_s, places = following.onset_s, []
            continue
        if played.written_end_s - breathed_s >= _SOONEST_BREATH_S and "legato" not in played.note.marks:
            places.append(played)
        if places and following.end_s - breathed_s > _LONGEST_ON_ONE_BREATH_S:
            best = max(reversed(places), key=lambda each: _fitness_for_a_breath(each, score))
            _breathe_after(best)
            breathed_s = best.written_end_s
            places = [each for each in places if each.written_end_s - breathed_s >= _SOONEST_BREATH_S]


def _fitness_for_a_breath(played: Played, score: Score) -> float:
    """Phrases end on long notes, with their slurs, and after an even number of bars."""
    end = played.note.end_quarters
    pickup = score.bars[0].length_quarters if score.bars[0].number == 0 else 0
    bar = score.bar_at(end + pickup)
    at_a_bar_line = bar.start_quarters == end + pickup
    ends_a_phrase = at_a_bar_line and (bar.number - 1) % _BARS_IN_A_PHRASE == 0
    return float(played.note.length_quarters) + played.slurred + 0.25 * at_a_bar_line + 0.75 * ends_a_phrase


def _breathe_after(played: Played) -> None:
    breath_s = min(_BREATH_S, _BREATH_SHARE * (played.written_end_s - played.onset_s))
    played.end_s = min(played.end_s, played.written_end_s - breath_s)
