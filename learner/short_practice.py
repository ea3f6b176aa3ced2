"""A practice of a few minutes: what to play next, and what it has gained."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from learner import overview, paths
from learner.drills import next_drill
from learner.progress import what_was_played
from learner.recollection import plans_at_hand, unfinished_ladders
from learner.repertoire import Repertoire
from learner.skills import Key, bars_mastered
from learner.takes import Brief
from music_machine.judging.passage import Hands
from music_machine.state import Instrument
from songs.score import Segment

if TYPE_CHECKING:
    from learner.store.learner import Learner

Kind = Literal["assignment", "drill", "plan", "lesson", "ladder", "play_through"]
_SMALLEST_GAIN, _MOST_GAINS = 0.05, 6


@dataclass(frozen=True)
class Item:
    kind: Kind
    song: str
    instrument: Instrument
    first_bar: int
    last_bar: int
    where: str
    hands: Hands = "both"
    mode: str = "off"
    tempo: float = 1.0
    advice: str = ""
    task: str = ""
    """Its name among the `finished` of a standing. Without one, a good take is the end of it."""
    lesson: int | None = None
    routine: str = ""
    start_bpm: float | None = None
    goal_bpm: float | None = None

    @property
    def identity(self) -> object:
        return self.task or (self.kind, self.song, self.hands, self.first_bar, self.last_bar)


def next_item(
    learner: "Learner", instrument: Instrument, repertoire: Repertoire, met: Sequence[Item], now: float
) -> Item | None:
    """Homework comes first. Then the other kinds take turns, and a play-through ends it.

    Each is chosen when its turn comes, so that the slips of one item can be the drill of the next.
    """
    seen, turns = {item.identity for item in met}, Counter(item.kind for item in met)

    def first_unseen(items: Iterator[Item]) -> Item | None:
        return next((item for item in items if item.identity not in seen), None)

    if assignment := first_unseen(_assignments(learner, instrument, repertoire)):
        return assignment
    kinds = (
        _drills(learner, instrument, repertoire, met, now),
        _plan_lessons(learner, repertoire),
        _path_lessons(learner, instrument),
        _ladders(learner, repertoire, met),
    )
    waiting = filter(None, map(first_unseen, kinds))
    chosen = min(waiting, key=lambda item: turns[item.kind], default=None)
    return chosen or first_unseen(_play_throughs(learner, repertoire, met))


def _fields(body: dict[str, Any], *others: str) -> dict[str, Any]:
    return {name: body[name] for name in ("first_bar", "last_bar", "hands", *others)}


def _assignments(learner: "Learner", instrument: Instrument, repertoire: Repertoire) -> Iterator[Item]:
    for each in reversed(overview.assignments(learner, repertoire)):
        if not each["done"] and repertoire.title_of(each["piece"], each["song"]):
            yield Item(
                "assignment",
                instrument=each.get("instrument") or instrument,
                advice=each.get("remark", ""),
                task=each["id"],
                start_bpm=each.get("start_bpm"),
                goal_bpm=each.get("goal_bpm"),
                **_fields(each, "song", "where"),
            )


def _drills(
    learner: "Learner", instrument: Instrument, repertoire: Repertoire, met: Sequence[Item], now: float
) -> Iterator[Item]:
    def was_drilled(song: str, key: Key) -> bool:
        alike = (item for item in met if (item.kind, item.song, item.hands) == ("drill", song, key.hands))
        return any(item.first_bar <= int(key.name) <= item.last_bar for item in alike)

    bars = learner.skills("bar", instrument=instrument)
    titles = {names: repertoire.title_of(*names) for names in {(key.piece, s.song) for key, s in bars}}
    left = [
        (key, skill._replace(song=title))
        for key, skill in bars
        if (title := titles[key.piece, skill.song]) and not was_drilled(title, key)
    ]
    if (drill := next_drill(left, now)) and (song := repertoire.song_called(drill.song)):
        yield Item(
            "drill",
            drill.song,
            drill.instrument,
            drill.bars.first_bar,
            drill.bars.last_bar,
            song.bar_names.span(drill.bars),
            drill.hands,
            drill.mode,
            drill.tempo,
            advice=f"Chosen as {drill.reason}.",
            routine=drill.routine,
        )


def _plan_lessons(learner: "Learner", repertoire: Repertoire) -> Iterator[Item]:
    for plan in plans_at_hand(learner, repertoire):
        to_do = [(index, lesson) for index, lesson in enumerate(plan["lessons"]) if not lesson["done"]]
        for index, lesson in to_do[:1]:
            bars = Segment(lesson["first_bar"], lesson["last_bar"])
            yield Item(
                "plan",
                plan["title"],
                plan["instrument"],
                where=repertoire.bar_names(plan["piece"], plan["title"]).span(bars),
                advice=lesson["goal"],
                task=_plan_task(plan, index),
                **_fields(lesson, "mode", "tempo"),
            )


def _plan_task(plan: dict[str, Any], index: int) -> str:
    return f"{plan['title']} {index}"


def _path_lessons(learner: "Learner", instrument: Instrument) -> Iterator[Item]:
    """Somebody who can play already is not sent to the first note."""
    finished, path = {item.name for item in learner.kept("lesson")}, paths.path_for(instrument)
    to_do = [lesson for lesson in path if lesson.title not in finished]
    if to_do and (len(to_do) < len(path) or learner.profile().level == "beginner"):
        lesson, song = to_do[0], to_do[0].song()
        yield Item(
            "lesson",
            lesson.title,
            instrument,
            where=song.bar_names.span(song.whole),
            task=lesson.title,
            lesson=lesson.number,
            **vars(song.whole),
        )


def _ladders(learner: "Learner", repertoire: Repertoire, met: Sequence[Item]) -> Iterator[Item]:
    """But for those that were climbed as assignments just now."""
    climbed = {(item.song, item.first_bar, item.last_bar, item.hands) for item in met if item.goal_bpm}
    for each in unfinished_ladders(learner, repertoire):
        if (each["song"], each["first_bar"], each["last_bar"], each["hands"]) not in climbed:
            rungs = {name: each["ladder"][name] for name in ("start_bpm", "goal_bpm")}
            yield Item("ladder", **rungs, **_fields(each, "song", "instrument", "where"))


def _play_throughs(learner: "Learner", repertoire: Repertoire, met: Sequence[Item]) -> Iterator[Item]:
    """The latest piece, as far as it has been practised."""
    if any(item.kind == "play_through" for item in met):
        return
    for take in learner.takes_in_brief(latest=1):
        keys = (key for key, _ in learner.skills("bar", instrument=take.instrument))
        known = [int(key.name) for key in keys if (key.piece, key.hands) == (take.piece, take.hands_played)]
        if known and (title := repertoire.title_of(take.piece, take.song)):
            bars = Segment(min(known), max(known))
            yield Item(
                "play_through",
                title,
                take.instrument,
                where=repertoire.bar_names(take.piece, title).span(bars),
                hands=take.hands_played,
                advice="Play it all the way through, and do not stop for slips.",
                **vars(bars),
            )


def standing(learner: "Learner", repertoire: Repertoire) -> dict[str, Any]:
    """What is mastered and finished so far. Each finished task is given by its name, in words."""
    finished = {
        each["id"]: f"Homework: {each['song']}, {each['where']}"
        for each in overview.assignments(learner, repertoire)
        if each["done"]
    }
    finished |= {item.name: item.name for item in learner.kept("lesson")}
    for plan in plans_at_hand(learner, repertoire):
        finished |= {
            _plan_task(plan, index): f"{plan['title']}: {lesson['heading']}"
            for index, lesson in enumerate(plan["lessons"])
            if lesson["done"]
        }
    return {"mastered": bars_mastered(learner.skills("bar")), "finished": finished}


def improvements(takes: Sequence[Brief]) -> list[str]:
    """From the first to the last of those that can be compared. They are given the oldest first."""
    alike: dict[object, list[Brief]] = defaultdict(list)
    for take in takes:
        if take.bars_played:
            alike[take.kind].append(take)
    found = []
    for first, last in ((each[0], each[-1]) for each in alike.values()):
        gains, faster = [], round(last.tempo - first.tempo, 2)
        if last.accuracy - first.accuracy >= _SMALLEST_GAIN:
            slowed = " at a slower tempo" if faster < 0 else ""
            gains.append(f"from {first.accuracy:.0%} to {last.accuracy:.0%} right{slowed}")
        if faster >= _SMALLEST_GAIN and last.accuracy >= paths.PASS_MARK:
            gains.append(f"from {first.tempo:.0%} to {last.tempo:.0%} of the tempo")
        if gains:
            found.append(f"{last.song}, {what_was_played(last)}: {', and '.join(gains)}")
    return found[:_MOST_GAINS]
