"""fipple workshop"""

import sys
import threading
from dataclasses import replace
from pathlib import Path

from fipple import terminal
from fipple.home.consent import server_for
from fipple.home.learner_name import GUEST, checked_name, is_guest
from fipple.home.learners import as_enrolled, known_names
from fipple.home.lesson_files import lesson_settings
from fipple.home.songs import PartChoice, find_song, library_of, open_library
from fipple.settings.model import token_budget
from fipple.settings.voice import read_voice_settings
from fipple.workshop.attendees import attendee_named
from fipple.workshop.last_place import where_they_were
from fipple.workshop.local import LocalWorkshop, Options, open_local
from fipple.workshop.opening_state import PlayerSetup, opening_state
from fipple.workshop.printing import Transcript
from fipple.workshop.teachers import choose_teacher
from manager.teachers.interface import Teacher
from manager.voice.hearing.model_choice import load_transcriber
from manager.voice.hearing.recordings import MicrophoneFile
from manager.voice.hearing.turns import Addressing
from manager.voice.wire import VoiceSettings
from manager.workshop.attendee import Attendee
from manager.workshop.workshop import Teaching
from songs.errors import BadInput


def run_workshop(
    learner: str | None,
    song: str | None,
    choice: PartChoice,
    setup: PlayerSetup,
    teacher_kind: str | None,
    listen: Addressing | None,
    kept_audio: Path | None,
    options: Options,
) -> None:
    name = checked_name(learner)
    if options.kiosk:
        _check_kiosk(name, kept_audio, options)
    library = open_library(learner=name)
    setup = setup.for_lesson(lesson_settings(song, library))
    score = None if song is None else find_song(song, library, choice, keep=bool(name))
    microphone = MicrophoneFile(options.mic) if options.mic else None
    speaks, levels = bool(microphone) or not options.headless, None
    while True:
        name = as_enrolled(name) or GUEST
        # Bad settings are refused before anybody is enrolled.
        last_song, seat = where_they_were(name, library, setup, live=not (options.take or options.headless))
        state = opening_state(score or last_song, seat, library, Attendee(name))
        if speaks:
            options = replace(options, voice=read_voice_settings(listen, kept_audio, library))
        if not options.headless:
            options = replace(options, learners=() if options.kiosk else known_names())
        server, budget = server_for(teacher_kind, name), token_budget()
        attendee = Attendee(name) if options.kiosk else attendee_named(name)
        teacher, transcript = choose_teacher(server, attendee, library), Transcript(name)
        teaching = Teaching(teacher, song is not None, setup != PlayerSetup(), budget)
        with open_local(
            options, replace(state, levels=levels or state.levels), library, attendee, teaching
        ) as room:
            if not options.kiosk:
                room.journal.watch(transcript.show)
            _teach(room, teacher, microphone, options)
        transcript.sum_up()
        if not (room.stage and room.stage.next_learner):
            return
        name = None if is_guest(room.stage.next_learner) else room.stage.next_learner
        microphone, options = None, replace(options, mic=None)
        levels = None if options.kiosk else room.machine.state.levels
        setup = replace(setup, partner=setup.partner_wanted, backing=None)
        # The next learner gets neither the own songs of the last, nor one that is on the stand.
        private, library = bool(score and library.is_own(score.title)), library_of(name, library)
        if private:
            song, score, setup = None, None, replace(setup, partner=None)
        elif score:
            library.borrow(score)


def _check_kiosk(name: str | None, kept_audio: Path | None, options: Options) -> None:
    if options.headless:
        raise BadInput("A kiosk needs its window. Leave out --kiosk or --headless.")
    keeping = {
        "--learner": name and not is_guest(name),
        "--journal": options.journal,
        "--keep-audio": kept_audio,
    }
    for option, given in keeping.items():
        if given:
            raise BadInput(f"A kiosk keeps nothing of its visitors. Leave out --kiosk or {option}.")


def _teach(
    room: LocalWorkshop, teacher: Teacher, microphone: MicrophoneFile | None, options: Options
) -> None:
    if room.stage:
        threading.Thread(target=teacher.warm_up, daemon=True, name="warm up").start()
        if microphone:
            _start_feeding(microphone, room)
        room.show()
    elif microphone and options.voice:
        _hear_file(microphone, options.voice, room)
    else:
        room.workshop.run_script(sys.stdin or ())


def _start_feeding(microphone: MicrophoneFile, room: LocalWorkshop) -> threading.Thread:
    from manager.voice.from_file import hear_in_real_time

    arguments = (microphone, room.voice, room.machine)
    feeder = threading.Thread(target=hear_in_real_time, args=arguments, daemon=True)
    feeder.start()
    return feeder


def _hear_file(microphone: MicrophoneFile, voice: VoiceSettings, room: LocalWorkshop) -> None:
    from manager.voice.from_file import hear_on_virtual_clock

    workshop = room.workshop
    if room.virtual_machine:
        transcriber = load_transcriber(
            voice.whisper, voice.home / "models", terminal.Progress().show, workshop.inbox.notice
        )
        hear_on_virtual_clock(microphone, voice, transcriber, room.virtual_machine, workshop)
    elif room.voice:
        feeder = _start_feeding(microphone, room)
        workshop.run(until=lambda: not feeder.is_alive())
        workshop.settle()
        if not room.voice.hears:
            raise BadInput("The file could not be heard, for the reason above.")
