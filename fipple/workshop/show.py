"""Puts a script on: in a window with an actor, in a window by itself, or headless."""

import sys
import threading
from dataclasses import replace
from functools import partial
from pathlib import Path

from fipple import terminal
from fipple.home.consent import server_for, voice_for
from fipple.home.learner_name import GUEST, checked_name
from fipple.settings.model import token_budget
from fipple.settings.voice import read_voice_settings
from fipple.workshop.attendees import actor_named
from fipple.workshop.local import Options, open_local
from fipple.workshop.printing import Transcript
from fipple.workshop.teachers import choose_teacher
from manager.script.director import Director, Pace
from manager.script.remote import Remote
from manager.script.show import Show, rehearse
from manager.script.text import LineFault, Script
from manager.simulated.slips import take_with
from manager.voice.hearing.turns import Addressing
from manager.workshop.workshop import Teaching, Workshop
from music_machine.instruments.take import SILENCE, Take
from music_machine.state import MachineState
from songs.errors import BadInput
from songs.library import Library

_BEFORE_A_LINE_S = 0.9
_CHARACTERS_PER_S = 20.0
_CURTAIN_S = 3.0


def learner_in(script: Script) -> str:
    try:
        return checked_name(script.heading("name") or None, "A script") or GUEST
    except BadInput as problem:
        raise LineFault(script.headings["name"].line, problem) from problem


def show_of(script: Script, learner: str | None, library: Library) -> Show:
    show = rehearse(script, learner or learner_in(script), library)
    if not any(beat.steps for beat in show.beats):
        raise BadInput("The teacher does nothing in it. Add a line such as: teacher: Hello!")
    for warning in script.warnings:
        terminal.say(warning, aside=True)
    return show


def perform(
    show: Show,
    library: Library,
    options: Options,
    teacher_kind: str | None = None,
    listen: Addressing | None = None,
    unattended: bool = False,
    then_live: bool = False,
    remote: Remote | None = None,
) -> None:
    pace: Pace | None = (lambda _: 0.0) if options.headless else _reading_time_s if unattended else None
    actor = actor_named(show.learner)
    live = choose_teacher(server_for(teacher_kind, show.learner, show.written_for), actor, library)
    director = Director(show, live, pace, then_live=then_live)
    teaching = Teaching(director, show.song_chosen, token_budget=token_budget())
    if not options.headless:
        listen = listen or ("off" if unattended else None)
        options = _on_stage(options, director, library, listen, unattended, remote)
    simulated = pace and options.take is None and (unattended or not options.boards.named)
    player = partial(_simulated_take, director, unattended) if simulated else None
    transcript, state = Transcript(show.learner), show.beats[0].state
    with open_local(options, state, library, actor, teaching, input_filter=director, player=player) as room:
        room.journal.watch(transcript.show)
        if room.stage:
            threading.Thread(target=director.warm_up, daemon=True, name="warm up").start()
            room.show(
                lambda: (
                    unattended and not then_live and room.machine.now_s() > director.finished_s + _CURTAIN_S
                )
            )
        else:
            _run_headless(room.workshop, then_live)
    transcript.sum_up()


def record(show: Show, library: Library, journal: Path, take: Path | None) -> None:
    """A simulated learner acts it on the virtual clock, and only the journal is left."""
    actor = actor_named(show.learner)
    director = Director(show, choose_teacher(None, actor, library), lambda _: 0.0)
    teaching = Teaching(director, show.song_chosen)
    options, state = Options(headless=True, take=take, journal=journal), show.beats[0].state
    player = None if take else partial(_simulated_take, director, True)
    with open_local(options, state, library, actor, teaching, input_filter=director, player=player) as room:
        room.workshop.run_script(())


def _run_headless(workshop: Workshop, then_live: bool) -> None:
    """A script cannot answer for the wearer of real gloves, so standard input does."""
    workshop.settle()
    while question := workshop.consent.question:
        if line := sys.stdin.readline() if sys.stdin else "":
            workshop.inbox.say(line)
        else:
            workshop.consent.answer(question, None)
        workshop.settle()
    workshop.run_script(sys.stdin if then_live and sys.stdin else ())


def _simulated_take(director: Director, unattended: bool, state: MachineState) -> Take:
    """Headless, a take of which the script says nothing hears silence, as in any workshop."""
    return take_with(director.plays or (), state) if unattended or director.plays is not None else SILENCE


def _on_stage(
    options: Options,
    director: Director,
    library: Library,
    listen: Addressing | None,
    unattended: bool,
    remote: Remote | None,
) -> Options:
    from fipple.stage import display
    from fipple.stage.show_scene import ShowScene
    from manager.voice.ahead import voice_ahead

    display.require_screen()
    show, voiced = director.show, {}
    voice = voice_for(read_voice_settings(listen, None, library), show.learner, show.written_for)
    if voice.voice:
        tell = partial(terminal.say, aside=True)
        voiced = voice_ahead(director.show.sentences, voice, terminal.Progress().show, tell)
    scene = partial(ShowScene, director, voice.pedal_controller, not unattended, remote)
    return replace(options, voice=voice, voiced_ahead=voiced, scene=scene)


def _reading_time_s(words: str) -> float:
    return _BEFORE_A_LINE_S + len(words) / _CHARACTERS_PER_S
