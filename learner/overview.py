"""A learner's practice summed up for people: what is set and done, their days, and where they are stuck."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from statistics import fmean
from typing import TYPE_CHECKING, Any

from learner.drills import is_done
from learner.progress import help_in_words, what_was_played
from learner.recollection import as_titled_here, day_of, where_of
from learner.repertoire import Repertoire
from learner.skills import DAY_S, WEAK_BELOW, Skill, bars_mastered
from learner.takes import Brief
from songs.bar_names import BarNames

if TYPE_CHECKING:
    from learner.store.learner import Learner

_STUCK_AFTER_FAILS, _RECENT_DAYS, _MOST_SONGS = 3, 14, 12


def by_day(takes: Sequence[Brief], now: float, days: int) -> list[dict[str, Any]]:
    grouped = defaultdict(list)
    for take in takes:
        grouped[day_of(take.at)].append(take)
    dates = ((date.fromtimestamp(now) - timedelta(ago)).isoformat() for ago in reversed(range(days)))
    return [{"day": day, "takes": len(grouped[day]), "rating": _usual_rating(grouped[day])} for day in dates]


def _usual_rating(takes: Sequence[Brief]) -> float | None:
    """A take weighs as much as the bars that it got through."""
    weights = [len(take.bars_played) for take in takes]
    return round(fmean([take.rating for take in takes], weights), 1) if any(weights) else None


def take_in_short(take: Brief) -> dict[str, Any]:
    fields = ("id", "at", "piece", "song", "instrument", "hands", "mode", "first_bar", "last_bar", "tempo")
    return {name: getattr(take, name) for name in (*fields, "accuracy", "rating", "remarks")} | {
        "day": day_of(take.at),
        "where": take.bar_names.span(take),
        "covered": what_was_played(take),
        "help": help_in_words(take),
    }


def at_a_glance(learner: "Learner", now: float, repertoire: Repertoire) -> dict[str, Any]:
    stuck: dict[str, set[int]] = defaultdict(set)
    bars = learner.skills("bar")
    titles = {key.piece: skill.song for key, skill in sorted(bars, key=lambda pair: pair[1].last_at)}
    for key, skill in bars:
        if skill.failed_run >= _STUCK_AFTER_FAILS and now - skill.last_at < _RECENT_DAYS * DAY_S:
            stuck[key.piece].add(int(key.name))
    return {
        "days": by_day(learner.takes_in_brief(now - 8 * DAY_S), now, 7),
        "stuck": [
            {
                "song": titles[piece],
                "bars": sorted(numbers),
                "where": repertoire.bar_names(piece, titles[piece]).briefly(numbers),
            }
            for piece, numbers in stuck.items()
        ],
        "mastered": bars_mastered(bars),
    }


def bars_by_song(learner: "Learner", repertoire: Repertoire) -> list[dict[str, Any]]:
    """The songs that were played last come first."""
    songs: dict[tuple[str, str, str], dict[int, str]] = defaultdict(dict)
    titles: dict[str, str] = {}
    for key, skill in sorted(learner.skills("bar"), key=lambda pair: -pair[1].last_at):
        if key.piece not in titles:
            titles[key.piece] = repertoire.title_of(key.piece, skill.song) or skill.song
        songs[key.piece, key.instrument, key.hands][int(key.name)] = _standing(skill)
    return [
        {
            "song": titles[piece],
            "instrument": instrument,
            "hands": hands,
            "bars": sorted(bars.items()),
            "printed": _printed(sorted(bars), repertoire.bar_names(piece, titles[piece])),
        }
        for (piece, instrument, hands), bars in [*songs.items()][:_MOST_SONGS]
    ]


def _printed(bars: list[int], names: BarNames) -> list[dict[str, Any]]:
    return [{"number": names.number(bar), "time": names.time(bar), "label": names.label(bar)} for bar in bars]


def _standing(skill: Skill) -> str:
    return "mastered" if skill.mastered else "weak" if skill.recent < WEAK_BELOW else "learning"


def assignments(learner: "Learner", repertoire: Repertoire) -> list[dict[str, Any]]:
    """One with a goal tempo is done when its ladder has been climbed."""
    climbed = [item.body for item in learner.kept("ladder") if item.body["reached"]]

    def done(task: dict[str, Any], since: float) -> bool:
        if not task["goal_bpm"]:
            return is_done(task, task.get("instrument"), learner.good_takes(task["piece"], since))
        alike = (
            body
            for body in climbed
            if all(body[name] == task[name] for name in ("piece", "hands", "first_bar", "last_bar"))
            and (task.get("instrument") != "piano" or body["instrument"] == "piano")
        )
        return any(body["ladder"]["goal_bpm"] >= task["goal_bpm"] for body in alike)

    return [
        (as_titled_here(item.body, repertoire) or item.body)
        | {"id": item.name, "done": done(item.body, item.at), "where": where_of(item.body, repertoire)}
        for item in learner.kept("assignment")
    ]
