"""Some bars of a take with every note's timing, length and loudness, a page at a time."""

from itertools import groupby
from statistics import fmean, median

from manager.context.counting import as_argument
from manager.context.take_report import phrase_for
from music_machine.judging.review import HeldRest, Review, Tone, Verdict
from songs.hands import LEFT, RIGHT
from songs.pitch import pitch_name
from songs.score import Score, Segment

Place = tuple[int, float]
"""A hand, and a time in quarters."""
_NOTES_ON_A_PAGE = 48
_MOST_STRAYS_IN_A_BAR = 8
_HANDS = {RIGHT: "right", LEFT: "left"}
_TIMED = (
    "Each note has its number, its distance from the beat (+ is late, and within 150 ms is on time) "
    "and the share of its length held."
)
_WAITING = "The music waited. Each note has its number and the share of its length held."


def page_of(review: Review, bars: Segment, song: Score | None) -> tuple[list[str], Segment]:
    """The lines, and the bars that fitted. With the song, notes are numbered as it counts them."""
    loudness = {(tone.pitch, tone.onset_s): tone.loudness for tone in review.tones}
    levels = {note: loudness.get((note.played or 0, round(note.onset_s or 0.0, 4))) for note in review.notes}
    unmarked = _unmarked_by_bar(review)
    two_hands = song.parts[0].staves > 1 if song else any(n.hand == LEFT for n in review.written_notes)
    names = song.bar_names if song else review.bar_names
    lines: list[str] = []
    room, last = _NOTES_ON_A_PAGE, bars.first_bar
    for bar in range(bars.first_bar, bars.last_bar + 1):
        notes = [note for note in review.notes if note.bar == bar]
        if lines and len(notes) > room:
            break
        strays = _strays(notes, unmarked.get(bar, []), review)
        rests = [each for each in review.findings if isinstance(each, HeldRest) and each.bar == bar]
        parts = [
            _written_notes(notes, song, two_hands),
            *strays,
            *map(phrase_for, rests),
            _loudness(notes, levels, two_hands),
        ]
        parts.append(_dynamics_in(bar, song))
        lines.append(f"{names.bar(bar).capitalize()}: {'. '.join(filter(None, parts))}.")
        room, last = room - max(1, len(notes)), bar
    shown = Segment(bars.first_bar, last)
    patterns = [each.text for each in review.patterns if any(bar in shown for bar in each.bars)]
    more = [f"For the rest, ask again from bar {as_argument(last + 1, names)}."] if shown != bars else []
    summary = f"{names.span(shown).capitalize()}: {in_sum(review, shown)}."
    return [*patterns, summary, _TIMED if review.timed else _WAITING, *lines, *more], shown


def places_in(review: Review, bars: Segment) -> set[Place]:
    """A take may be of one hand, or of part of a bar."""
    return {(note.hand, note.quarters) for note in review.written_notes if note.bar in bars}


def in_sum(review: Review, bars: Segment, only: set[Place] | None = None) -> str:
    every = places_in(review, bars)
    places = every if only is None else only
    notes = [note for note in review.heard_notes if (note.hand, note.quarters) in places]
    facts = [f"{sum(note.right for note in notes)} of {len(notes)} notes right"]
    if offsets_s := [note.offset_s for note in notes if note.offset_s is not None]:
        on_time = sum(note.timing == "on_time" for note in notes)
        facts.append(f"{on_time} on time, typically {_in_ms(median(offsets_s))}")
    if held := [note.held for note in notes if note.held is not None]:
        facts.append(f"typically held {median(held):.0%}")
    if places != every:
        return f"{', '.join(facts)} (of just these notes)"
    unmarked = sum(len(tones) for bar, tones in _unmarked_by_bar(review).items() if bar in bars)
    extras = sum(note.pitch == "extra" and note.bar in bars for note in review.notes)
    return ", ".join([*facts, f"strays {unmarked + extras}"])


def _written_notes(notes: list[Verdict], song: Score | None, two_hands: bool) -> str:
    written = [note for note in notes if note.written is not None]
    places = sorted({note.quarters for note in written})
    staccato: set[tuple[float, int | None]] = set()
    if song and written and (bar := written[0].bar) in song.whole:
        places = sorted({*places, *map(float, song.onsets_in(bar))})
        printed = song.notes_in(Segment(bar, bar))
        staccato = {(float(note.start_quarters), note.pitch) for note in printed if "staccato" in note.marks}
    chords = []
    for quarters, chord in groupby(written, lambda note: note.quarters):
        told = (_note(note, two_hands, (quarters, note.written) in staccato) for note in chord)
        chords.append(f"{places.index(quarters) + 1}) {', '.join(told)}")
    return "; ".join(chords) or "no note is due"


def _note(note: Verdict, with_hand: bool, staccato: bool) -> str:
    words = [_HANDS[note.hand]] if with_hand else []
    words.append(str(note.written_name))
    if note.doubtful:
        words.append("not heard clearly")
    elif note.played is None:
        words.append("missed")
    elif note.played != note.written:
        words.append(f"played as {note.played_name}{' and corrected' if note.corrected else ''}")
    if note.offset_s is not None:
        words.append(_in_ms(note.offset_s))
    if note.held is not None:
        words.append(f"{note.held:.0%}{' (cut short)' if note.cut_short else ''}")
    return " ".join([*words, "(marked staccato)"] if staccato else words)


def _dynamics_in(bar: int, song: Score | None) -> str:
    dynamics = (each for each in (song.directions if song else ()) if each.kind == "dynamic")
    marked = [each.text for each in dynamics if song and song.bar_at(each.start_quarters).number == bar]
    return f"Marked {', '.join(marked)}" if marked else ""


def _in_ms(offset_s: float) -> str:
    return f"{round(1000 * offset_s):+} ms"


def _unmarked_by_bar(review: Review) -> dict[int, list[Tone]]:
    """What sounded and has no verdict, such as a note that a finger change passed through."""
    marked = {(round(n.onset_s, 4), n.played): n for n in review.notes if n.onset_s is not None}
    found: dict[int, list[Tone]] = {}
    before: Verdict | None = None
    waiting: list[Tone] = []
    for tone in review.tones:
        if note := marked.get((tone.onset_s, tone.pitch)):
            # A stray belongs to the note that it leads into.
            found.setdefault(note.bar, []).extend(waiting)
            before, waiting = note, []
        elif not (before and before.corrected and tone.pitch == before.written):
            waiting.append(tone)
    if before:
        found.setdefault(before.bar, []).extend(waiting)
    return found


def _strays(notes: list[Verdict], unmarked: list[Tone], review: Review) -> list[str]:
    extras = {(note.played, round(note.onset_s or 0.0, 4)) for note in notes if note.pitch == "extra"}
    tones = sorted(
        [*unmarked, *(tone for tone in review.tones if (tone.pitch, tone.onset_s) in extras)],
        key=lambda tone: tone.onset_s,
    )
    answers = [note for note in notes if note.written is not None and note.onset_s is not None]
    phrases = []
    for tone in tones[:_MOST_STRAYS_IN_A_BAR]:
        following = next((note for note in answers if (note.onset_s or 0.0) > tone.onset_s), None)
        where = f"before {following.written_name}" if following else "at the end"
        name = pitch_name(tone.pitch, notes[0].fifths if notes else 0)
        phrases.append(f"{name} for {1000 * (tone.end_s - tone.onset_s):.0f} ms {where}")
    if not review.tones:
        phrases = [str(note.played_name) for note in notes if note.pitch == "extra"]
    more = f", and {len(tones) - len(phrases)} more" if len(tones) > len(phrases) else ""
    return [f"Strays: {', '.join(phrases)}{more}"] if phrases else []


def _loudness(notes: list[Verdict], levels: dict[Verdict, float | None], two_hands: bool) -> str:
    """A pipe that plays every note alike tells nothing of it."""
    if not two_hands and len({level for level in levels.values() if level}) < 2:
        return ""
    by_hand = {
        name: fmean(its)
        for hand, name in _HANDS.items()
        if (
            its := [level for note in notes if note.hand == hand and note.written and (level := levels[note])]
        )
    }
    if not two_hands:
        return "".join(f"Loudness {100 * level:.0f} of 100" for level in by_hand.values())
    told = ", ".join(f"{name} {100 * level:.0f}" for name, level in by_hand.items())
    return told and f"Loudness of 100: {told}"
