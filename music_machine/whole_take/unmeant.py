"""Notes in a recording that are no attempt at the music: a count-in, and those between two fingerings."""

from collections.abc import Sequence

from music_machine.judging.passage import Passage
from music_machine.judging.settling import SETTLING_S
from music_machine.whole_take.alignment import align
from music_machine.whole_take.recording import Struck

_FEWEST_CLICKS, _MOST_CLICKS = 2, 16
_BEATS_S = (0.2, 2.5)
_UNEVENNESS = 0.15
_NOTES_OF_AN_OPENING = 24


def without_passing_notes(played: Sequence[Struck], passage: Passage) -> list[Struck]:
    """For a melody. A wobble within one note stays, since it shows that the note was not played twice.

    So does the first note of a mordent or a trill.
    """
    briefest_s = min(SETTLING_S, 0.4 * min(note.length_s for note in passage.notes))

    ornamented = {note.pitch for note in passage.notes if "ornament" in note.marks}

    def passes(index: int) -> bool:
        note, after = played[index], played[index + 1]
        if note.pitch in ornamented and any(
            each.pitch == note.pitch for each in played[index + 2 : index + 3]
        ):
            return False
        wobble = index > 0 and played[index - 1].pitch == after.pitch
        return (
            note.end_s - note.onset_s < briefest_s and after.onset_s - note.end_s < SETTLING_S and not wobble
        )

    return [note for index, note in enumerate(played) if index == len(played) - 1 or not passes(index)]


def without_count_in(played: Sequence[Struck], passage: Passage) -> Sequence[Struck]:
    """Even clicks are a count-in if the music begins after them, and none of it is lost with them."""
    clicks = _even_clicks(played[: min(_MOST_CLICKS, len(played) - 2)])
    if clicks < _FEWEST_CLICKS:
        return played
    opening = played[: clicks + _NOTES_OF_AN_OPENING]
    fits = {count: _fit(opening[count:], passage) for count in (0, *range(_FEWEST_CLICKS, clicks + 1))}
    music = played[max(fits, key=fits.__getitem__) :]
    # An opening by itself may fit another place or hand, so the whole take has the last word.
    return music if len(music) < len(played) and _fit(music, passage) > _fit(played, passage) else played


def _even_clicks(played: Sequence[Struck]) -> int:
    """How many of the first notes keep one beat, on one pitch or on two, as a metronome's accent makes."""
    if len(played) < 2 or not _BEATS_S[0] <= (beat_s := played[1].onset_s - played[0].onset_s) <= _BEATS_S[1]:
        return 0
    if played[1].pitch not in (played[0].pitch, played[min(2, len(played) - 1)].pitch):
        return 0
    for count in range(2, len(played)):
        uneven = abs(played[count].onset_s - played[count - 1].onset_s - beat_s) > _UNEVENNESS * beat_s
        if uneven or played[count].pitch not in (played[0].pitch, played[1].pitch):
            return count
    return len(played)


def _fit(played: Sequence[Struck], passage: Passage) -> int:
    """The written notes that were found, less those left out and the played ones that found no place."""
    stretches = align(passage, played).stretches
    sought = {
        (note.quarters, note.pitch) for stretch in stretches for note in stretch.notes if note.essential
    }
    found = {
        (note.quarters, note.pitch)
        for stretch in stretches
        for note, partner in zip(stretch.notes, stretch.partners, strict=True)
        if partner is not None
    }
    first = stretches[0].notes[0]
    passed_over = sum(note.quarters < first.quarters for note in passage.notes[:_MOST_CLICKS])
    return 2 * len(found) - len(played) - len(sought - found) - passed_over
