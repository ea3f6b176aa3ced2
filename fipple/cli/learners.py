"""fipple learners"""

import json
import re
from dataclasses import asdict
from datetime import date
from pathlib import Path

from fipple import terminal
from fipple.home import own_songs
from fipple.home.deletion import forget, forget_files, has_files
from fipple.home.learner_files import saving_for
from fipple.home.learner_name import stored_name
from fipple.home.learners import notebook_for, open_school, school_to_read
from fipple.home.songs import library_of, open_library
from fipple.settings import outputs
from learner import goals, overview, routines, skills
from learner.recollection import PastWorkshop, day_of
from learner.store.records import checking
from learner.takes import SHORT_ID
from music_machine.haptics.comfort import FINGER_NAMES, HANDS, fingers_in_words
from music_machine.routines.definitions import Routine
from songs.errors import BadInput
from songs.files import naming, read_text
from songs.flute import FINGERS
from songs.library import Library
from songs.outputs import write_output
from songs.score import Score

_LARGEST_ROUTINE = 2**20
_TAKES_SHOWN = 10


def list_learners(as_json: bool) -> None:
    rows = [(name, level, takes, at and day_of(at)) for name, level, takes, at in open_school().listed()]
    if as_json:
        listed = [dict(zip(("name", "level", "takes", "last_played"), row, strict=True)) for row in rows]
        print(json.dumps({"learners": listed}, ensure_ascii=False))
        return
    terminal.say(
        "Takes  Last played  Level         Name"
        if rows
        else "There is nobody yet. Begin with: fipple --learner NAME"
    )
    for name, level, takes, day in rows:
        terminal.say(f"{takes:>5}  {day or '':<11}  {level:<12}  {name}")


def show(name: str, as_json: bool) -> None:
    learner = open_school().known(stored_name(name))
    notebook = notebook_for(learner.name, open_library(learner=learner.name))
    known, comfort = notebook.recollect(None), notebook.comfort()
    pictured = sorted(learner.skills("bar", "change", "interval", "rhythm"), key=lambda pair: pair[1].recent)
    plans = [item.body["title"] for item in learner.kept("plan")]
    latest = [
        overview.take_in_short(take) | {"id": take.id[-SHORT_ID:]}
        for take in learner.takes_in_brief(latest=_TAKES_SHOWN)
    ]
    if as_json:
        rows = [key._asdict() | skill._asdict() | {"mastered": skill.mastered} for key, skill in pictured]
        gloves = {"glove_strength": comfort.strength, "spared_fingers": comfort.spared}
        shown = {"name": learner.name, **asdict(known), **gloves, "plans": plans, "skills": rows}
        shown["latest_takes"] = latest
        print(json.dumps(shown, ensure_ascii=False, default=date.isoformat))
        return
    terminal.say(
        f"{learner.name}: {known.level}. Takes: {known.takes}. Bars mastered unassisted: "
        f"{known.bars_mastered}."
    )
    repertoire = notebook.repertoire()
    weak = [
        f"{skill.song} {skills.in_words(key, repertoire.bar_names(key.piece, skill.song))}"
        for key, skill in pictured
        if key.piece and skill.recent < skills.WEAK_BELOW
    ]
    drill = known.drill
    drilled = drill and (drill.where if drill.hands == "both" else f"{drill.where}, {drill.hands} hand")
    for label, text in (
        ("The gloves leave alone", fingers_in_words(comfort.spared)),
        ("Glove strength", f"{comfort.strength:.0%}" if comfort.strength < 1 else ""),
        ("Gloves", "not wanted" if known.wants_gloves is False else ""),
        ("Age", str(known.age or "")),
        ("Minutes for a lesson", str(known.minutes or "")),
        ("Goals", known.goals),
        ("Preferences", known.preferences),
        ("Their teacher's instructions", known.instructions),
        ("Weak bars", "; ".join(dict.fromkeys(weak[:8]))),
        ("Weak skills", "; ".join(known.weaknesses)),
        (
            "Next drill",
            drill and f"{drill.song}, {drilled}, mode {drill.mode} at {drill.tempo:.0%}, as {drill.reason}",
        ),
        ("Ladder", known.ladder),
        ("Finished lessons", "; ".join(known.finished_lessons)),
        ("Next lesson", known.next_lesson),
        ("Routines", ", ".join(known.routines)),
        ("Plans", "; ".join(plans)),
        *((past.day, _note_in_words(past)) for past in known.workshops),
        ("Older workshops", known.summary),
    ):
        if text:
            terminal.say(f"{label}: {text.strip()}")
    for take in latest:
        rated = f"rated {take['rating']:g} of 5" if take["heard_enough"] else "too unclear to rate,"
        terminal.say(
            f"Take {take['id']} of {take['day']}: {take['song']}, {take['covered']}, "
            f"{rated} at {take['tempo']:.0%} of the tempo, with {take['help']}."
        )
        for remark in take["remarks"]:
            terminal.say(f"  {remark}")


def _note_in_words(past: PastWorkshop) -> str:
    parts = (("", past.seen), ("Assigned: ", past.assigned), ("To carry forward: ", past.carry_forward))
    return " ".join(f"{label}{text}{'' if text[-1] in '.!?' else '.'}" for label, text in parts if text)


def delete_take(name: str, take: str, sure: bool) -> None:
    learner = open_school().known(stored_name(name))
    found = learner.takes_ending_in(take) if len(take) >= SHORT_ID and take.isprintable() else []
    if len(found) != 1:
        raise BadInput(
            f"{learner.name} has no take {take[:40]!r}. See the latest with: fipple learners show NAME"
        )
    which = f"{learner.name}'s take of {found[0].song} of {day_of(found[0].at)}"
    if not sure and terminal.ask(f"Delete {which}, and what it earned? Type yes:") not in ("y", "yes"):
        raise BadInput("Nothing was deleted. Type yes, or add --yes.")
    learner.delete_take(found[0].id)
    terminal.say(f"Deleted {which}.")


def edit(
    name: str, changes: dict[str, str], routine_file: Path | None, spare: str | None, strength: float | None
) -> None:
    from learner.store.records import Profile

    with checking():
        Profile.model_validate(changes)
    routine = _read_routine(routine_file) if routine_file else None
    gloves = _glove_changes(spare, strength)
    known = open_school().find(stored_name(name))
    if known and not (changes or routine or gloves):
        raise BadInput(
            "Nothing was to be changed. Add --help to see what can be, such as --level or --goals."
        )
    learner = open_school().enrol(stored_name(name))
    if changes:
        goals.change_profile(learner, changes)
    if routine:
        routines.keep(routine, learner)
    if gloves:
        learner.keep_comfort(learner.comfort().model_copy(update=gloves))
    terminal.say(f"Saved {learner.name}." if known else f"Added {learner.name} as a new learner.")


def _glove_changes(spare: str | None, strength: float | None) -> dict[str, object]:
    changes: dict[str, object] = {}
    if strength is not None:
        if not (strength == 0 or 2 <= strength <= 100):
            raise BadInput(f"--glove-strength {strength:g} is no percentage. Give one from 2 to 100, or 0.")
        changes["strength"] = strength / 100
    if spare is not None:
        parts = {"none": (), "both": FINGERS, **HANDS} | {name: (n,) for n, name in enumerate(FINGER_NAMES)}
        names = [
            re.sub(r" (?:hands?|finger)$", "", " ".join(name.split())) for name in spare.casefold().split(",")
        ]
        if unknown := [name for name in names if name not in parts]:
            raise BadInput(f"--spare does not know {unknown[0][:40]!r}. List any of: {', '.join(parts)}.")
        changes["spared"] = tuple(sorted({finger for name in names for finger in parts[name]}))
    return changes


def _read_routine(file: Path) -> Routine:
    with naming(file), checking():
        return routines.with_a_free_name(
            Routine.model_validate_json(read_text(file, most_bytes=_LARGEST_ROUTINE))
        )


def export(name: str, output: Path | None) -> None:
    from learner.store.exports import export_of

    if output:
        outputs.check_file(output)
    with school_to_read() as school:
        learner = school.known(stored_name(name))
        library = library_of(learner.name, Library(None))
        for problem in library.problems:
            terminal.say(problem, aside=True)
        pieces = export_of(learner, (entry.load() for entry in library.entries if entry.own))
        if output:
            write_output(output, pieces, terminal.remark)
            terminal.say(f"Wrote {output}.", aside=outputs.takes_standard_output(output))
        else:
            for piece in pieces:
                print(piece.decode(), end="")


def take_in(file: Path, name: str | None) -> None:
    from learner.store.exports import read_export

    songs: list[Score] = []
    heading, records = read_export(file, songs.append)
    name = stored_name(name or heading.name)
    learner = open_school().take_in(name, heading.profile, heading.summary, records)
    try:
        with saving_for(learner):
            own_songs.take_in(songs, library_of(learner.name, Library(None)))
    except BadInput:
        open_school().remove(learner)
        raise
    terminal.say(f"Imported {name}, with {learner.count_takes()} takes.")


def delete(name: str, sure: bool) -> None:
    """A name that is no learner's may still have files, such as a fitting of the gloves."""
    name = stored_name(name)
    left_over = not open_school().find(name) and has_files(name)
    learner = None if left_over else open_school().known(name)
    name = learner.name if learner else name
    question = f"Delete {name} for good, with their journals, recordings, plans and own songs? Type yes:"
    if not sure and terminal.ask(question) not in ("y", "yes"):
        raise BadInput("Nothing was deleted. Type yes, or add --yes.")
    if learner:
        forget(learner)
    else:
        forget_files(name)
    terminal.say(f"Deleted {name}.")
