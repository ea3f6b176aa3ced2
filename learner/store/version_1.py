"""Brings up to date what Fipple 0.1 stored about a learner, be it in the database or in an export.

Its takes have no coverage, which is read here, once, from their notes and remarks. It knew pieces by title
alone, and they stay so until `learner.placing` meets the song.
"""

import re
from collections import Counter, defaultdict
from itertools import chain
from typing import Any, NamedTuple

from sqlalchemy import Connection, select, update

from learner import skills
from learner.progress import seen_in
from learner.store import schema
from learner.store.climbs import add_climb
from learner.store.records import StoredTake, Summary
from learner.store.take_rows import briefs
from learner.store.taking_back import drop_note_if_empty, reopen_if_unearned
from learner.takes import entries_in, rating_in, review_in
from music_machine.judging.coverage import Coverage, played_apart
from music_machine.judging.passage import STAVES_OF
from music_machine.judging.review import Review, Verdict
from songs.hands import LEFT, RIGHT
from songs.score import Segment
from songs.titles import known_by_title

_OF_A_RECORDING = re.compile(r"[0-9a-f]{32}-([0-9a-f]{16})")
_DRILL = re.compile(r".+, bars? \d+(?:-\d+)?, in mode \w+ at \d+%\.")
_WATCH = re.compile(r"Watch the [^.]+ \(\d+% right with [a-z ]+\)\.$")
_SEEN = re.compile(r".+, bars? [\d-]+: (?:one take,|\d+ takes, from \d+% to) \d+% right, [a-z ]+\.")
_SONGS_IN_A_NOTE = 4


class _Noted(NamedTuple):
    """What a note was made of."""

    at: float
    song: str
    instrument: str
    hands: str
    bars: Segment
    help: int
    accuracy: float


class Upgrade:
    """Of one learner. Their takes pass through it one at a time, and the rest is done once all are stored."""

    def __init__(self) -> None:
        self._by_workshop: dict[str, list[_Noted]] = defaultdict(list)

    def take(self, take: StoredTake) -> StoredTake:
        segment = Segment(take.first_bar, take.last_bar)
        self._by_workshop[take.workshop].append(
            _Noted(take.at, take.song, take.instrument, take.hands, segment, take.help, take.accuracy)
        )
        recording = _OF_A_RECORDING.fullmatch(take.id)
        changes: dict[str, Any] = {
            "piece": skills.SIGHT_READING if take.song == "Sight-reading" else known_by_title(take.song),
            "recording": recording[1] if recording else "",
        }
        if review := review_in(take.review, segment):
            changes["review"] = take.review | {"coverage": _coverage_of(take, review).to_json()}
        if "evidence" in take.review:
            # A recording's accuracy counted its notes alone, and could belie its rating.
            changes["accuracy"] = min(take.accuracy, round(1 - ((5 - rating_in(take.review)) / 4) ** 2, 4))
        return take.model_copy(update=changes)

    def finish(self, connection: Connection, learner_id: str) -> None:
        noted = sorted(chain(*self._by_workshop.values()), key=lambda take: take.at)
        self._upgrade_kept(connection, learner_id, noted)
        for title in {take.song for take in noted}:
            reopen_if_unearned(connection, learner_id, title)
        if noted:
            self._upgrade_notes(connection, learner_id)

    def _upgrade_kept(self, connection: Connection, learner_id: str, noted: list[_Noted]) -> None:
        table = schema.kept
        owned = table.c.learner_id == learner_id
        query = select(table).where(owned, table.c.kind.in_(("plan", "ladder", "assignment")))
        climbs = []
        for item in connection.execute(query).all():
            if item.body.get("piece"):
                continue
            title = item.body["title" if item.kind == "plan" else "song"]
            body = item.body | {"piece": known_by_title(title)}
            if item.kind == "ladder":
                body["rungs"] = _last_rung(body, [take for take in noted if take.at <= item.at])
                if body["reached"]:
                    climbs.append((body, next((rung["at"] for rung in body["rungs"]), item.at)))
            # The names of plans and ladders began with the title.
            name = item.name if item.kind == "assignment" else known_by_title(item.name)
            its = owned, table.c.kind == item.kind, table.c.name == item.name
            connection.execute(update(table).where(*its).values(name=name, body=body))
        # A climb from before an assignment finished it too, and what was shown as done stays so.
        for ladder, at in climbs:
            add_climb(connection, learner_id, ladder, at)

    def _upgrade_notes(self, connection: Connection, learner_id: str) -> None:
        """A note that somebody has corrected stays as it is."""
        table = schema.notes
        owned = table.c.learner_id == learner_id
        for note in connection.execute(select(table).where(owned)).all():
            noted = self._by_workshop.get(note.workshop, [])
            # A recording that was reviewed again got no second take, and yet was noted again.
            repeats = Counter(note.songs) - Counter(take.song for take in noted)
            if not (noted or repeats):
                continue
            watch = _WATCH.search(note.carry_forward)
            changes: dict[str, object] = {
                "drill": note.assigned if _DRILL.fullmatch(note.assigned) else "",
                "watch": watch[0] if watch else "",
            }
            if note.seen == _seen_in_version_1(noted) or (repeats and _SEEN.fullmatch(note.seen)):
                takes = briefs(connection, learner_id, schema.takes.c.workshop == note.workshop)
                changes["seen"] = seen_in(takes[::-1])
            connection.execute(update(table).where(owned, table.c.workshop == note.workshop).values(changes))
            if repeats:
                _uncount(connection, learner_id, note.workshop, repeats)


def _uncount(connection: Connection, learner_id: str, workshop: str, repeats: Counter[str]) -> None:
    """A note with no take of its own loses all that was worked out from takes."""
    its = schema.notes.c.learner_id == learner_id, schema.notes.c.workshop == workshop
    note = connection.execute(select(schema.notes).where(*its)).one()
    changes: dict[str, object] = {"songs": dict(Counter(note.songs) - repeats)}
    if not changes["songs"]:
        changes |= {
            "assigned": "" if note.drill else note.assigned,
            "carry_forward": note.carry_forward.removesuffix(note.watch).strip(),
            "drill": "",
            "watch": "",
        }
    connection.execute(update(schema.notes).where(*its).values(changes))
    if note.merged:
        of_learner = schema.learners.c.id == learner_id
        summary = Summary.model_validate(
            connection.scalar(select(schema.learners.c.summary).where(of_learner))
        )
        counts = {"takes_by_song": dict((Counter(summary.takes_by_song) - repeats).most_common())}
        connection.execute(
            update(schema.learners).where(of_learner).values(summary=summary.model_dump() | counts)
        )
    drop_note_if_empty(connection, learner_id, workshop)


def _coverage_of(take: StoredTake, review: Review) -> Coverage:
    notes: dict[tuple[int, int], list[Verdict]] = defaultdict(list)
    for note in review.written_notes:
        notes[note.hand, note.bar].append(note)
    # A review called a note correct that was in another key or octave with all around it.
    shifts = {note.shift for note in review.written_notes if note.pitch == "correct"}
    semitones = min(shifts) if len(shifts) == 1 else 0
    bars, alone = set(range(take.first_bar, take.last_bar + 1)), set[tuple[int, int]]()
    for remark in entries_in(take.review, "remarks"):
        first, last = remark.get("first_bar"), remark.get("last_bar")
        if not (isinstance(first, int) and isinstance(last, int)):
            continue
        within = {bar for bar in bars if first <= bar <= last}
        if remark.get("kind") in ("skip", "skipped_repeat"):
            bars -= within - {bar for _, bar in notes}
        elif remark.get("kind") == "one_hand":
            alone |= {(hand, bar) for bar in within for hand in (RIGHT, LEFT)}
    if not review.completed:
        # Nothing tells whether the bar in which it stopped was played to its end.
        stopped_in = max((bar for _, bar in notes), default=take.first_bar)
        bars = {bar for bar in bars if bar < stopped_in}

    def covers(hand: int, bar: int) -> bool:
        if not (its := notes.get((hand, bar))):
            return hand in STAVES_OF[take.hands] and (hand, bar) not in alone
        moved = any(note.pitch == "correct" and note.shift != semitones for note in its)
        return not moved and 2 * sum(note.played is not None for note in its) >= len(its)

    right, left = (tuple(bar for bar in sorted(bars) if covers(hand, bar)) for hand in (RIGHT, LEFT))
    apart = tuple(sorted(played_apart(review.written_notes) & {*right} & {*left}))
    proves_timing = review.timed and review.delay_removed_s is None
    return Coverage(right, left, take.tempo, semitones, proves_timing, apart)


def _last_rung(body: dict[str, Any], before: list[_Noted]) -> list[dict[str, float]]:
    """Only of a ladder that was climbed is it known which take did it."""
    place = body["song"], body["instrument"], body["hands"], Segment(body["first_bar"], body["last_bar"])
    its = [take for take in before if (take.song, take.instrument, take.hands, take.bars) == place]
    return [{"at": take.at, "to_bpm": body["ladder"]["goal_bpm"]} for take in its[-1:] if body["reached"]]


def _seen_in_version_1(noted: list[_Noted]) -> str:
    by_song: dict[str, list[_Noted]] = defaultdict(list)
    for take in sorted(noted, key=lambda take: take.at):
        by_song[take.song].append(take)
    lines = []
    for takes in sorted(by_song.values(), key=lambda takes: -takes[-1].at)[:_SONGS_IN_A_NOTE]:
        first, last = takes[0], takes[-1]
        bars = Segment(min(t.bars.first_bar for t in takes), max(t.bars.last_bar for t in takes))
        went = f"{len(takes)} takes, from {first.accuracy:.0%} to" if takes[1:] else "one take,"
        which = "with" if first.help == last.help else "the last with"
        lines.append(
            f"{last.song}, {bars}: {went} {last.accuracy:.0%} right, {which} {skills.HELP[last.help]}."
        )
    return " ".join(lines)
