"""What a teacher is told of a learner. Its size does not grow with their history."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from learner import paths, skills
from learner.drills import Brief, Drill, is_done, next_drill
from music_machine.state import Instrument
from songs.score import Segment

if TYPE_CHECKING:
    from learner.store.learner import Learner
    from learner.store.records import Kept, Summary

_MOST_WEAKNESSES, _MOST_ROUTINES, _MOST_SONGS = 3, 6, 3
TAKES_CONSIDERED = 300
_PLANNED = "that is next in your plan"
_FEWEST_TRIES, _WEAK_BELOW = 4, 0.85


@dataclass(frozen=True)
class PastWorkshop:
    day: str
    seen: str
    assigned: str
    carry_forward: str


@dataclass(frozen=True)
class Recollection:
    """What a teacher is told of a learner when a workshop begins."""

    level: str
    goals: str
    preferences: str
    instructions: str
    child: bool
    assignments: tuple[str, ...]
    takes: int
    bars_mastered: int
    summary: str
    workshops: tuple[PastWorkshop, ...]
    """The newest first."""
    weaknesses: tuple[str, ...]
    drill: Drill | None
    latest: tuple[str, Instrument] | None
    """The song that was played last, and on what."""
    routines: tuple[str, ...]
    ladder: str
    """Where the latest unfinished one stands."""
    next_lesson: str
    finished_lessons: tuple[str, ...]
    plan: str = ""
    """The piece whose plan is under way."""


def day_of(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment):%Y-%m-%d}"


def recollect(
    learner: "Learner",
    instrument: Instrument | None,
    now: float,
    has_song: Callable[[str], bool],
    but_workshop: str = "",
) -> Recollection:
    from learner.store.records import Assignment

    known, kept = learner.skills("bar", "change", "interval", "rhythm", instrument=instrument), learner.kept()
    bars = [pair for pair in known if pair[0].kind == "bar"]
    at_hand = set(filter(has_song, {key.song for key, _ in bars}))
    weak = [
        p for p in known if p[0].kind != "bar" and p[1].tries >= _FEWEST_TRIES and p[1].recent < _WEAK_BELOW
    ]
    finished = {item.name for item in kept if item.kind == "lesson"}
    ladders = [item.body for item in kept if item.kind == "ladder" and not item.body["reached"]]
    ladders = [body for body in ladders if has_song(body["song"])]
    latest_path = next((paths.lesson_called(item.name) for item in kept if item.kind == "lesson"), None)
    path = paths.path_for(instrument or (latest_path.path if latest_path else "flute"))
    lessons = [lesson.title for lesson in path if lesson.title not in finished]
    takes = learner.takes_in_brief(latest=TAKES_CONSIDERED)
    planned = next_in_plan(kept, takes, instrument, has_song)
    return Recollection(
        **learner.profile().model_dump(exclude={"model_agreed"}),
        assignments=tuple(Assignment(**item.body).in_words() for item in kept if item.kind == "assignment")[
            :_MOST_SONGS
        ],
        takes=learner.count_takes(),
        bars_mastered=sum(skill.mastered for _, skill in bars),
        summary=_summed_up(learner.summary()),
        workshops=tuple(
            PastWorkshop(day_of(note.at), note.seen, note.assigned, note.carry_forward)
            for note in learner.notes(latest=6)
            if note.workshop != but_workshop and not note.merged
        ),
        weaknesses=tuple(
            f"{skills.in_words(key)} ({skill.recent:.0%} right with {skills.HELP[skill.help]})"
            for key, skill in sorted(weak, key=lambda pair: pair[1].recent)[:_MOST_WEAKNESSES]
        ),
        drill=next_drill([pair for pair in bars if pair[0].song in at_hand], now) or planned,
        latest=next(((take["song"], take["instrument"]) for take in takes if has_song(take["song"])), None),
        routines=tuple(item.name for item in kept if item.kind == "routine")[:_MOST_ROUTINES],
        ladder=next((_ladder_in_words(body) for body in ladders), ""),
        next_lesson=lessons[0] if lessons and (finished or not bars) else "",
        finished_lessons=tuple(sorted(finished)),
        plan=planned.song if planned else "",
    )


def next_in_plan(
    kept: Sequence["Kept"],
    takes: Sequence[Brief],
    instrument: Instrument | None,
    has_song: Callable[[str], bool],
) -> Drill | None:
    """The first lesson still to do, of the newest plan that has one."""
    plans = (
        item.body for item in kept if item.kind == "plan" and instrument in (None, item.body["instrument"])
    )
    planned = (
        Drill(
            plan["title"],
            plan["instrument"],
            n["hands"],
            Segment(n["first_bar"], n["last_bar"]),
            n["mode"],
            n["tempo"],
            _PLANNED,
        )
        for plan in plans
        if has_song(plan["title"])
        for n in plan["lessons"]
        if not is_done(n, plan["title"], takes)
    )
    return next(planned, None)


def _ladder_in_words(body: dict[str, Any]) -> str:
    ladder = body["ladder"]
    hand = "" if body["hands"] == "both" else f", {body['hands']} hand"
    where = f"{body['song']}, bars {body['first_bar']}-{body['last_bar']}{hand}"
    return f"{where}, at {ladder['at_bpm']:g} of {ladder['goal_bpm']:g} beats a minute"


def _summed_up(summary: "Summary") -> str:
    if not summary.workshops:
        return ""
    songs = ", ".join(
        f"{title} ({count} takes)" for title, count in [*summary.takes_by_song.items()][:_MOST_SONGS]
    )
    span = f"{summary.workshops} earlier, from {day_of(summary.first_at)} to {day_of(summary.last_at)}"
    if songs:
        span += f", mostly on {songs}"
    return " ".join([f"{span}.", *summary.carried[::-1]])
