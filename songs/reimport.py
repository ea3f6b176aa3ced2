"""What becomes of a stored song when the same music is imported again."""

from dataclasses import fields, replace

from songs.score import Score
from songs.stored import score_to_json

_NOT_OF_THE_READING = (
    "title",
    "other_titles",
    "identity",
    "exercise_by",
    "warnings",
    "tempo_marking",
    "swings",
)


def same_music(one: Score, other: Score) -> bool:
    return replace(one, identity="").piece == replace(other, identity="").piece


def completed(held: Score, again: Score) -> Score:
    """The new reading under the stored title and history. If it lacks some kind of thing that the stored one
    has, as a MIDI export lacks fingering, it only adds its chords and directions where there are none."""
    if _kinds_in(again) >= _kinds_in(held):
        return replace(
            again,
            title=held.title,
            other_titles=tuple(dict.fromkeys((*held.other_titles, *again.other_titles))),
            identity=held.piece,
            exercise_by=held.exercise_by,
        )
    return replace(held, chords=held.chords or again.chords, directions=held.directions or again.directions)


def with_pace_of(source: Score, score: Score) -> Score:
    return replace(score, tempos=source.tempos, tempo_marking=source.tempo_marking, swings=source.swings)


def differs(one: Score, other: Score) -> bool:
    """In anything that is stored, which is more than `==` looks at."""
    return bool(score_to_json(replace(one, identity="")) != score_to_json(replace(other, identity="")))


def _kinds_in(score: Score) -> set[str]:
    kinds = {each.name for each in fields(score) if getattr(score, each.name)}.difference(_NOT_OF_THE_READING)
    for note in score.notes:
        kinds.update(name for name in ("marks", "finger", "staff") if getattr(note, name))
        if note.spelling is not None:
            kinds.add("spelling")
    return kinds
