"""A stored take as a page plays it back: alone, with the reference laid over it, or as it is written."""

from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from fipple.studio.live.sound import rows_of
from music_machine.instruments.tones import Tone, timbre_of
from music_machine.judging.passage import Passage
from music_machine.judging.review import Review
from music_machine.performing.loudness import UNMARKED, as_velocity
from music_machine.performing.performance import reference_of, sounding_pitch
from songs.score import Score

_SHORTEST_S, _UNKNOWN_LENGTH_S = 0.03, 0.4
_SOFTER = 0.8
_GONE_BACK_AFTER_NOTES, _SKIP_S, _SKIP_PACE = 3, 2.0, 0.35
_GRACE_S, _HAIR = 0.15, 0.001


class Anchor(NamedTuple):
    """A place in the score, and when the take was there."""

    at_s: float
    quarters: float


def playback_of(review: Review, instrument: str, tempo: float, song: Score | None) -> dict[str, Any]:
    """Each way to hear it has its notes, and a timeline of anchors for the playhead.

    `mine` and `together` are on the take's clock. With no song there is only `mine`.
    """
    played = _as_played(review, instrument)
    if not song or review.segment.last_bar > song.whole.last_bar:
        numbers = range(review.segment.first_bar, review.segment.last_bar + 1)
        named = [{"bar": number, "label": review.bar_names.label(number)} for number in numbers]
        return {"mine": {"notes": rows_of(played), "timeline": []}, "bars": named}
    passage = Passage(song, review.segment, min(4.0, max(0.25, tempo or 1.0)))
    reference = reference_of(passage, instrument).tones()
    runs = _rounded_off(_runs_in(review, passage), passage)
    beside = [tone for run in runs for tone in _following(run, reference, passage)]
    timeline = [anchor for run in runs for anchor in run]
    bars = song.bars_in(review.segment)
    places = {note.quarters for note in passage.notes} | {float(bar.start_quarters) for bar in bars}
    as_written = [
        Anchor(passage.seconds_at(at), at) for at in sorted(places | {float(bars[-1].end_quarters)})
    ]
    return {
        "mine": {"notes": rows_of(played), "timeline": timeline},
        "together": {"notes": rows_of(beside), "timeline": timeline},
        "written": {"notes": rows_of(reference), "timeline": as_written},
        "bars": [
            {
                "bar": bar.number,
                "quarters": float(bar.start_quarters),
                "label": song.bar_names.label(bar.number),
            }
            for bar in bars
        ],
    }


def _as_played(review: Review, instrument: str) -> list[Tone]:
    """A take from Fipple 0.1 has only the notes that were judged, and not their lengths."""
    sounded = [(t.onset_s, t.end_s - t.onset_s, t.pitch, t.loudness) for t in review.tones] or [
        (note.onset_s, _UNKNOWN_LENGTH_S, note.played, None)
        for note in review.notes
        if note.played and note.onset_s is not None
    ]
    return [
        Tone(
            onset_s,
            max(_SHORTEST_S, length_s),
            sounding_pitch(pitch, instrument),
            as_velocity(127 * loudness if loudness else UNMARKED),
            timbre_of(instrument),
        )
        for onset_s, length_s, pitch, loudness in sounded
    ]


def _runs_in(review: Review, passage: Passage) -> list[list[Anchor]]:
    """Each goes forward through the score. A restart or a skip begins another.

    A note counts at the time when it was due, so a late one is heard to be late against the reference.
    """
    due = sorted(
        Anchor(note.onset_s - (note.offset_s or 0.0), note.quarters)
        for note in review.written_notes
        if note.onset_s is not None
    )
    anchors = [
        Anchor(median(each.at_s for each in chord), quarters)
        for quarters, chord in groupby(due, lambda anchor: anchor.quarters)
    ]
    runs = [[anchor] for anchor in anchors[:1]]
    for index, anchor in enumerate(anchors[1:], 1):
        last = runs[-1][-1]
        written_s = passage.seconds_at(anchor.quarters) - passage.seconds_at(last.quarters)
        if written_s > _SKIP_S and anchor.at_s - last.at_s < _SKIP_PACE * written_s:
            runs.append([anchor])
        elif written_s > 0 and anchor.at_s > last.at_s:
            runs[-1].append(anchor)
        elif all(a.quarters <= last.quarters for a in anchors[index : index + _GONE_BACK_AFTER_NOTES]):
            runs.append([anchor])
    return [run for run in runs if len(run) > 1] or runs[:1]


def _rounded_off(runs: list[list[Anchor]], passage: Passage) -> list[list[Anchor]]:
    """The first and the last bar are made whole. A run that breaks off lasts until its next note."""
    if not runs:
        return []
    score, ends = passage.score, []
    for run, following in pairwise(runs):
        later = (note.quarters for note in passage.notes if note.quarters > run[-1].quarters + _HAIR)
        end = _at_its_pace(run, next(later, float(passage.span_quarters[1])), passage)
        ends.append(end._replace(at_s=min(end.at_s, following[0].at_s - _HAIR)))
    last_bar, first_bar = (score.bar_at(each.quarters + _HAIR) for each in (runs[-1][-1], runs[0][0]))
    ends.append(_at_its_pace(runs[-1], float(last_bar.end_quarters), passage))
    whole = [[*run, end] for run, end in zip(runs, ends, strict=True)]
    if first_bar.start_quarters < runs[0][0].quarters - _HAIR:
        whole[0].insert(0, _at_its_pace(runs[0], float(first_bar.start_quarters), passage))
    return whole


def _at_its_pace(run: list[Anchor], quarters: float, passage: Passage) -> Anchor:
    """Of a place just before the run, or just after it."""
    first, last = run[0], run[-1]
    from_s, until_s = passage.seconds_at(first.quarters), passage.seconds_at(last.quarters)
    pace = (last.at_s - first.at_s) / (until_s - from_s) if until_s > from_s else 1.0
    return Anchor(first.at_s + pace * (passage.seconds_at(quarters) - from_s), quarters)


def _following(run: list[Anchor], reference: list[Tone], passage: Passage) -> list[Tone]:
    written_s, taken_s = [passage.seconds_at(each.quarters) for each in run], [each.at_s for each in run]
    tones = [tone for tone in reference if written_s[0] - _GRACE_S <= tone.onset_s < written_s[-1] - 0.01]
    onsets_s = np.interp([tone.onset_s for tone in tones], written_s, taken_s).tolist()
    ends_s = np.interp([tone.end_s for tone in tones], written_s, taken_s).tolist()
    return [
        replace(
            tone,
            onset_s=round(onset_s, 4),
            length_s=max(_SHORTEST_S, end_s - onset_s),
            velocity=as_velocity(_SOFTER * tone.velocity),
            final_velocity=tone.final_velocity and as_velocity(_SOFTER * tone.final_velocity),
        )
        for tone, onset_s, end_s in zip(tones, onsets_s, ends_s, strict=True)
    ]
