"""What a teacher is told of a learner. Its size does not grow with their history."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import TYPE_CHECKING, Any

from learner import paths, progress, skills
from learner.assignments import done_at
from learner.drills import Drill, is_done, next_drill
from learner.exercises import PastExercise, past_exercises
from learner.goals import foremost_goal, goals_in_words
from learner.places import last_place
from learner.repertoire import Repertoire
from learner.store.records import Assignment, Summary
from music_machine.state import Instrument
from songs.score import Segment

if TYPE_CHECKING:
    from learner.store.learner import Learner

_SENTENCE_ENDS = (".", "!", "?", "…", "。", "！", "？", '."')
_MOST_WEAKNESSES, _MOST_ROUTINES, _MOST_SONGS = 3, 6, 3
_TAKES_CONSIDERED = 300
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
    """Those that are still to do."""
    takes: int
    bars_mastered: int
    summary: str
    workshops: tuple[PastWorkshop, ...]
    """The newest first."""
    weaknesses: tuple[str, ...]
    drill: Drill | None
    latest: tuple[str, Instrument] | None
    """The song that was on the stand last, and its instrument."""
    routines: tuple[str, ...]
    ladder: str
    """Where the latest unfinished one stands."""
    next_lesson: str
    finished_lessons: tuple[str, ...]
    plan: str = ""
    """The piece whose plan is under way."""
    last_played: str = ""
    """How the last piece of the latest workshop went."""
    last_time: progress.LastTime | None = None
    last_remarks: tuple[str, ...] = ()
    """What the review of the latest take said."""
    exercises: tuple[PastExercise, ...] = ()
    """Those that they played last, and then the latest that were only written."""
    today: str = ""
    age: int | None = None
    """It is never sent to a model."""
    minutes: int | None = None
    """That a lesson usually has."""
    has_played: bool | None = None
    wants_gloves: bool | None = None
    pieces_under_way: tuple[str, ...] = ()
    """The latest in which they have mastered a bar."""
    goal: tuple[str, date | None] | None = None
    """The one with the nearest date still to come, or else the newest."""


def day_of(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment):%Y-%m-%d}"


def recollect(
    learner: "Learner",
    instrument: Instrument | None,
    now: float,
    repertoire: Repertoire,
    but_workshop: str = "",
) -> Recollection:
    known, kept = learner.skills("bar", "change", "interval", "rhythm", instrument=instrument), learner.kept()
    bars = [pair for pair in known if pair[0].kind == "bar"]
    titles = {names: repertoire.title_of(*names) for names in {(key.piece, s.song) for key, s in bars}}
    at_hand = [
        (key, skill._replace(song=title)) for key, skill in bars if (title := titles[key.piece, skill.song])
    ]
    weak = [
        p for p in known if p[0].kind != "bar" and p[1].tries >= _FEWEST_TRIES and p[1].recent < _WEAK_BELOW
    ]
    finished = {item.name for item in kept if item.kind == "lesson"}
    latest_path = next((paths.lesson_called(item.name) for item in kept if item.kind == "lesson"), None)
    takes = learner.takes_in_brief(latest=_TAKES_CONSIDERED)
    place = last_place(learner, repertoire)
    in_use = [
        *(take.instrument for take in takes[:1]),
        *(n.body["instrument"] for n in kept if n.kind == "plan"),
    ]
    path = paths.path_for(instrument or (latest_path.path if latest_path else next(iter(in_use), "flute")))
    lessons = [lesson.title for lesson in path if lesson.title not in finished]
    earlier = [take for take in takes if take.workshop != but_workshop]
    last_time = [take for take in reversed(earlier) if take.workshop == earlier[0].workshop]
    planned = next_in_plan(learner, instrument, repertoire)
    set_by_adults = (
        item.body for item in kept if item.kind == "assignment" and done_at(item, learner) is None
    )
    with_mastery = {key.piece for key, skill in bars if skill.mastered}
    today = date.fromtimestamp(now)
    drill = next_drill(at_hand, now) or planned
    return Recollection(
        **learner.profile(today).model_dump(exclude={"model_agreed", "goals", "age_since"}),
        goal=foremost_goal(learner, today),
        goals=goals_in_words(learner),
        assignments=tuple(
            Assignment(**as_titled_here(body, repertoire) or body).in_words(where_of(body, repertoire))
            for body in set_by_adults
        )[:_MOST_SONGS],
        takes=learner.count_takes(),
        bars_mastered=skills.bars_mastered(bars),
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
        drill=_as_printed(drill, repertoire) if drill else None,
        latest=(place.song, place.instrument) if place else None,
        routines=tuple(item.name for item in kept if item.kind == "routine")[:_MOST_ROUTINES],
        ladder=next(map(_ladder_in_words, unfinished_ladders(learner, repertoire)), ""),
        next_lesson=lessons[0] if lessons and (finished or not bars) else "",
        finished_lessons=tuple(sorted(finished)),
        plan=planned.song if planned else "",
        last_played=progress.how_it_went(progress.by_piece(last_time)[0]) if last_time else "",
        last_time=progress.LastTime.of(progress.by_piece(last_time)[0]) if last_time else None,
        last_remarks=takes[0].remarks if takes else (),
        exercises=tuple(past_exercises(kept, takes, repertoire)[:_MOST_SONGS]),
        today=day_of(now),
        pieces_under_way=tuple(dict.fromkeys(take.piece for take in takes if take.piece in with_mastery)),
    )


def _as_printed(drill: Drill, repertoire: Repertoire) -> Drill:
    song = repertoire.song_called(drill.song)
    return (
        replace(drill, printed=song.bar_names.span(drill.bars)) if song and song.bar_names.differ else drill
    )


def where_of(body: dict[str, Any], repertoire: Repertoire) -> str:
    """The bars of a ladder or an assignment, as people call them."""
    names = repertoire.bar_names(body["piece"], body["song"])
    return names.span(Segment(body["first_bar"], body["last_bar"]))


def as_titled_here(
    body: dict[str, Any], repertoire: Repertoire, field: str = "song"
) -> dict[str, Any] | None:
    """A plan, a ladder or an assignment. None if its piece is not at hand."""
    title = repertoire.title_of(body["piece"], body[field])
    return body | {field: title} if title else None


def unfinished_ladders(learner: "Learner", repertoire: Repertoire) -> Iterator[dict[str, Any]]:
    """Those that are at hand, the newest first."""
    unfinished = (item.body for item in learner.kept("ladder") if not item.body["reached"])
    at_hand = filter(None, (as_titled_here(body, repertoire) for body in unfinished))
    return (body | {"where": where_of(body, repertoire)} for body in at_hand)


def plans_at_hand(learner: "Learner", repertoire: Repertoire) -> Iterator[dict[str, Any]]:
    """The newest first. Each lesson says whether it is `done`."""
    for item in learner.kept("plan"):
        if plan := as_titled_here(item.body, repertoire, "title"):
            takes = learner.good_takes(plan["piece"])
            yield plan | {
                "lessons": [n | {"done": is_done(n, plan["instrument"], takes)} for n in plan["lessons"]]
            }


def next_in_plan(learner: "Learner", instrument: Instrument | None, repertoire: Repertoire) -> Drill | None:
    """The first lesson still to do, of the newest plan that has one."""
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
        for plan in plans_at_hand(learner, repertoire)
        if instrument in (None, plan["instrument"])
        for n in plan["lessons"]
        if not n["done"]
    )
    return next(planned, None)


def _ladder_in_words(body: dict[str, Any]) -> str:
    ladder = body["ladder"]
    hand = "" if body["hands"] == "both" else f", {body['hands']} hand"
    where = f"{body['song']}, {body['where']}{hand}"
    return f"{where}, at {ladder['at_bpm']:g} of {ladder['goal_bpm']:g} beats a minute"


def _summed_up(summary: Summary) -> str:
    if not summary.workshops:
        return ""
    songs = ", ".join(
        f"{title} ({count} takes)" for title, count in [*summary.takes_by_song.items()][:_MOST_SONGS]
    )
    span = f"{summary.workshops} earlier, from {day_of(summary.first_at)} to {day_of(summary.last_at)}"
    if songs:
        span += f", mostly on {songs}"
    return as_sentences([f"{span}.", *summary.carried[::-1]])


def as_sentences(remarks: Sequence[str]) -> str:
    """A remark gets the full stop that it lacks, where another follows."""
    texts = [remark.strip() for remark in remarks if remark.strip()]
    closed = (text if text.endswith(_SENTENCE_ENDS) else f"{text}." for text in texts[:-1])
    return " ".join([*closed, *texts[-1:]])
