"""A learner's practice summed up for people: what is set and done, their days, and where they are stuck."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from statistics import fmean
from typing import TYPE_CHECKING, Any

from learner.assignments import done_at
from learner.progress import help_in_words, what_was_played
from learner.recollection import as_titled_here, day_of, where_of
from learner.repertoire import Repertoire
from learner.skills import DAY_S, WEAK_BELOW, Skill, bars_mastered
from learner.takes import Brief
from songs.bar_names import BarNames

if TYPE_CHECKING:
    from learner.store.learner import Learner

_STUCK_AFTER_FAILS, _RECENT_DAYS, _MOST_SONGS = 3, 14, 12
_LATEST_TAKES, _HARD_BELOW, _WELL_FROM = 5, 0.6, 0.8


def by_day(takes: Sequence[Brief], now: float, days: int) -> list[dict[str, Any]]:
    grouped = defaultdict(list)
    for take in takes:
        grouped[day_of(take.at)].append(take)
    dates = ((date.fromtimestamp(now) - timedelta(ago)).isoformat() for ago in reversed(range(days)))
    return [{"day": day, "takes": len(grouped[day]), "rating": _usual_rating(grouped[day])} for day in dates]


def _usual_rating(takes: Sequence[Brief]) -> float | None:
    """A take weighs as much as the bars that it got through."""
    weights = [len(take.bars_played) if take.coverage.heard_enough else 0 for take in takes]
    return round(fmean([take.rating for take in takes], weights), 1) if any(weights) else None


def take_in_short(take: Brief) -> dict[str, Any]:
    fields = ("id", "at", "piece", "song", "instrument", "hands", "mode", "first_bar", "last_bar", "tempo")
    return {name: getattr(take, name) for name in (*fields, "accuracy", "rating", "remarks")} | {
        "day": day_of(take.at),
        "where": take.bar_names.span(take),
        "heard_enough": take.coverage.heard_enough,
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
    takes = learner.takes_in_brief(now - 8 * DAY_S)
    days = by_day(takes, now, 7)
    done = [done_at(item, learner) is not None for item in learner.kept("assignment")]
    return {
        "days": days,
        "lately": _lately([take for take in takes if day_of(take.at) >= days[0]["day"]]),
        "homework": {"set": len(done), "done": sum(done)},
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


def _lately(takes: Sequence[Brief]) -> dict[str, Any] | None:
    """The takes come the newest first. A few right notes and a stop show nothing either way."""
    if not takes:
        return None
    heard = (take for take in takes if take.coverage.heard_enough)
    telling = [take for take in heard if take.bars_played or take.accuracy < _HARD_BELOW][:_LATEST_TAKES]
    if not telling:
        return {"going": "begun", "accuracy": None}
    accuracy = fmean(take.accuracy for take in telling)
    going = "well" if accuracy >= _WELL_FROM else "hard" if accuracy < _HARD_BELOW else "fairly"
    return {"going": going, "accuracy": round(accuracy, 2)}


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
    """The newest first."""
    return [
        (as_titled_here(item.body, repertoire) or item.body)
        | {"id": item.name, "where": where_of(item.body, repertoire), "set_on": day_of(item.at)}
        | _completion(done_at(item, learner))
        for item in learner.kept("assignment")
    ]


def ladder_rules(learner: "Learner") -> dict[str, Any] | None:
    """An adult's, if there are any."""
    return next((item.body for item in learner.kept("rules")), None)


def _completion(at: float | None) -> dict[str, Any]:
    return {"done": at is not None, "done_on": None if at is None else day_of(at)}
