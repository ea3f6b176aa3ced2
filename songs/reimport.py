"""What becomes of a stored song when the same music is imported again."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import fields, replace

from songs.entry import Entry
from songs.score import Score
from songs.stored import score_to_json

_NUMBER = re.compile(r" \(\d+\)$")
_LEAST_SHARE_IN_A_CORRECTION = 0.8
_NOT_OF_THE_READING = (
    "title",
    "other_titles",
    "identity",
    "exercise_by",
    "warnings",
    "tempo_marking",
    "swings",
)


def namesakes(score: Score, entries: list[Entry], own: bool) -> list[Entry]:
    """Those of its title, with or without a number. Then those that had it, or are named after its file."""
    title, others = score.title.casefold(), {each.casefold() for each in score.other_titles}
    named, related = [], []
    for entry in entries:
        if title in (names := _with_and_without_number(entry.title)):
            named.append(entry)
        elif not entry.built_in and entry.own == own:
            former = {name for each in entry.former_titles for name in _with_and_without_number(each)}
            if title in former or others & (names | former):
                related.append(entry)
    return [*sorted(named, key=lambda entry: len(entry.title)), *related]


class ByName:
    """Entries under every name by which `namesakes` may find them."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._titles: dict[str, set[str]] = defaultdict(set)
        self._entries: dict[str, Entry] = {}
        for entry in entries:
            self.put(entry)

    def put(self, entry: Entry) -> None:
        self._entries[entry.title] = entry
        for title in (entry.title, *entry.former_titles):
            for name in _with_and_without_number(title):
                self._titles[name].add(entry.title)

    def near(self, score: Score) -> list[Entry]:
        """An exercise must keep clear of titles that only sound like its own, so it gets them all."""
        if score.exercise_by:
            return [*self._entries.values()]
        names = (score.title, *score.other_titles)
        titles = {title for name in names for title in self._titles[name.casefold()]}
        return [self._entries[title] for title in sorted(titles)]


def music_of(score: Score) -> str:
    return replace(score, identity="").piece


def same_music(one: Score, other: Score) -> bool:
    return music_of(one) == music_of(other)


def is_a_correction(held: Score, new: Score) -> bool:
    """Every bar is where it was, with nearly the same notes, so what a learner has shown of it holds."""
    old_notes, new_notes = ({(n.start_quarters, n.pitch) for n in score.notes} for score in (held, new))
    old_bars, new_bars = ([(bar.number, bar.start_quarters) for bar in score.bars] for score in (held, new))
    shared = len(old_notes & new_notes) / max(len(old_notes), len(new_notes))
    return old_bars == new_bars and shared >= _LEAST_SHARE_IN_A_CORRECTION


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


def _with_and_without_number(title: str) -> set[str]:
    return {title.casefold(), _NUMBER.sub("", title).casefold()}


def _kinds_in(score: Score) -> set[str]:
    kinds = {each.name for each in fields(score) if getattr(score, each.name)}.difference(_NOT_OF_THE_READING)
    for note in score.notes:
        kinds.update(name for name in ("marks", "finger", "staff") if getattr(note, name))
        if note.spelling is not None:
            kinds.add("spelling")
    return kinds
