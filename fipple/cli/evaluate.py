"""fipple evaluate"""

import json
import random
import statistics
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from fipple import terminal
from fipple.home.consent import server_for
from fipple.settings import outputs
from fipple.workshop.teachers import model_or_coach
from manager.journal.writing import Journal
from manager.scorecard.baselines import RandomTeacher, WaitingTeacher
from manager.scorecard.costs import Costs, Metered
from manager.scorecard.lessons import SimulatedLesson, run_lesson
from manager.scorecard.situations import SKILLS, Situation
from manager.scorecard.trial import LEARNER, fault_in, library_for
from manager.simulated.learners import KINDS
from manager.teachers.interface import Teacher, TeacherFailed
from songs.errors import BadInput
from songs.library import Library

_MOST_FAILURES_RUNNING = 3
_WAITS_OUT_A_RATE_LIMIT_S = 20.0
_SIMULATED = "Simulated learners follow rules that we made up. This is no evidence about people."


@dataclass(frozen=True)
class Result:
    skill: str
    name: str
    passed: bool
    fault: str


def run_evaluate(
    kind: str | None, only: list[str], lessons: bool, seed: int, journals: Path | None, as_json: bool
) -> None:
    chance, costs = random.Random(seed), Costs()
    # Its learner is made up, and no one is kept waiting.
    server = None if kind in ("waiting", "random") else server_for(kind)
    server = server and replace(server, longest_wait_s=_WAITS_OUT_A_RATE_LIMIT_S)

    def hire(library: Library) -> Teacher:
        baselines = {"waiting": WaitingTeacher(), "random": RandomTeacher(chance, library)}
        teacher = baselines.get(kind or "") or model_or_coach(server, LEARNER, library)
        teacher.warm_up()
        return teacher

    def journal_for(name: str) -> Journal | None:
        return outputs.open_journal(journals / f"{name}.jsonl") if journals else None

    def fault_of(situation: Situation) -> str:
        library = library_for(situation)
        return fault_in(situation, Metered(hire(library), costs), library, journal_for(situation.name))

    chosen, library = _chosen(only), Library(None)
    if journals:
        names = [situation.name for _, situation in chosen] + [f"lesson-{name}" for name in KINDS if lessons]
        for name in names:
            outputs.check_journal(journals / f"{name}.jsonl")
    label = hire(library).label
    results = _score(chosen, fault_of, costs, as_json)
    try:
        taught = [
            run_lesson(learner, seed, hire(library), library, journal_for(f"lesson-{learner}"))
            for learner in (KINDS if lessons else ())
        ]
    except TeacherFailed as failure:
        raise BadInput(str(failure)) from failure
    card = _card(label, results, costs, taught)
    print(json.dumps(card, ensure_ascii=False)) if as_json else _show(card)


def _chosen(only: list[str]) -> list[tuple[str, Situation]]:
    every = [(skill, situation) for skill, situations in SKILLS.items() for situation in situations]
    names = [situation.name for _, situation in every]
    if unknown := [name for name in only if name not in names]:
        raise BadInput(f"There is no situation {unknown[0]!r}. Choose from {', '.join(names)}.")
    return [(skill, situation) for skill, situation in every if not only or situation.name in only]


def _score(
    chosen: list[tuple[str, Situation]], fault_of: Callable[[Situation], str], costs: Costs, as_json: bool
) -> list[Result]:
    results, failures = [], 0
    for skill, situation in chosen:
        try:
            fault, failures = fault_of(situation), 0
        except TeacherFailed as failure:
            # A server that is down says nothing about the teacher.
            if (failures := failures + 1) >= _MOST_FAILURES_RUNNING or not costs.whole_reply_s:
                raise BadInput(str(failure)) from failure
            fault = f"gave no reply. {failure}"
        results.append(Result(skill, situation.name, not fault, fault))
        terminal.say(f"{'FAIL' if fault else 'pass'}  {situation.name}{fault and ': '}{fault}", aside=as_json)
    return results


def _card(label: str, results: list[Result], costs: Costs, taught: list[SimulatedLesson]) -> dict[str, Any]:
    def tally(some: list[Result]) -> dict[str, int]:
        return {"passed": sum(result.passed for result in some), "total": len(some)}

    skills = dict.fromkeys(result.skill for result in results)
    return {
        "teacher": label,
        **tally(results),
        "score": round(sum(result.passed for result in results) / len(results), 3),
        "skills": [{"skill": skill, **tally([r for r in results if r.skill == skill])} for skill in skills],
        "situations": list(map(asdict, results)),
        "replies": len(costs.whole_reply_s),
        "latency_s": {
            "first_piece": _spread(costs.first_piece_s),
            "whole_reply": _spread(costs.whole_reply_s),
        },
        "tokens": {
            "prompt": costs.prompt_tokens,
            "reply": costs.reply_tokens,
            "estimated": costs.tokens_estimated,
        },
        "simulated_lessons": list(map(asdict, taught)),
    }


def _spread(seconds: list[float]) -> dict[str, float]:
    return {"median": round(statistics.median(seconds or [0]), 4), "worst": round(max(seconds, default=0), 4)}


def _show(card: dict[str, Any]) -> None:
    terminal.say("")
    for skill in card["skills"]:
        terminal.say(f"{skill['skill']:32} {skill['passed']} of {skill['total']}")
    terminal.say(f"{card['teacher']}: {card['passed']} of {card['total']} ({card['score']:.0%})")
    for name, spread in card["latency_s"].items():
        times = f"median {spread['median']:.3f} s, worst {spread['worst']:.3f} s"
        terminal.say(f"Time to the {name.replace('_', ' ')}: {times}")
    tokens = card["tokens"]
    counts = (
        f"{'about ' if tokens['estimated'] else ''}{tokens['prompt']:,} read, {tokens['reply']:,} written"
    )
    terminal.say(f"Tokens in {card['replies']} replies: {counts}")
    if card["simulated_lessons"]:
        terminal.say("")
        terminal.say(_SIMULATED)
    for lesson in card["simulated_lessons"]:
        terminal.say(
            f"Simulated {lesson['kind']:12} unaided accuracy {lesson['accuracy_before']:4.0%} before, "
            f"{lesson['accuracy_after']:4.0%} after {lesson['takes']} takes"
        )
