"""fipple workshop"""

import sys
import threading
from dataclasses import replace
from pathlib import Path

from fipple import terminal
from fipple.home.learner_name import GUEST, checked_name, is_guest
from fipple.home.learners import as_enrolled, known_names
from fipple.home.lesson_files import lesson_settings
from fipple.home.songs import PartChoice, find_song, library_of, open_library
from fipple.settings.voice import read_voice_settings
from fipple.workshop.assembly import open_lesson
from fipple.workshop.local import LocalWorkshop, Options
from fipple.workshop.opening_state import PlayerSetup
from fipple.workshop.teachers import choose_teacher
from manager.teachers.interface import Teacher
from manager.voice.hearing.recordings import MicrophoneFile
from manager.voice.hearing.transcriber import load_transcriber
from manager.voice.hearing.turns import Addressing
from manager.voice.wire import VoiceSettings
from music_machine.link import VirtualMachine
from songs.errors import BadInput


def run_workshop(
    learner: str | None,
    song: str | None,
    choice: PartChoice,
    seat: PlayerSetup,
    teacher_kind: str | None,
    listen: Addressing | None,
    kept_audio: Path | None,
    options: Options,
) -> None:
    name = checked_name(learner)
    library = open_library(learner=name)
    seat = seat.for_lesson(lesson_settings(song, library))
    score = library.entries[0].load() if song is None else find_song(song, library, choice, keep=bool(name))
    state = seat.with_partner(seat.state_with(score), library)
    microphone = MicrophoneFile(options.mic) if options.mic else None
    if microphone or not options.headless:
        options = replace(options, voice=read_voice_settings(listen, kept_audio, library))
    while True:
        name = as_enrolled(name)
        teacher, transcript = choose_teacher(teacher_kind, name, library), terminal.Transcript(name or GUEST)
        options = options if options.headless else replace(options, learners=known_names())
        with open_lesson(
            name,
            teacher,
            state,
            library,
            options,
            song_chosen=song is not None,
            seat_chosen=seat != PlayerSetup(),
        ) as room:
            room.journal.watch(transcript.show)
            _teach(room, teacher, microphone, options)
        transcript.sum_up()
        if not (room.stage and room.stage.next_learner):
            return
        name, microphone = None if is_guest(room.stage.next_learner) else room.stage.next_learner, None
        # The next learner gets neither the own songs of the last, nor one that is on the stand.
        private, library = library.is_own(score.title), library_of(name, library)
        if private:
            song, score = None, library.entries[0].load()
            state = seat.state_with(score)
        elif song is not None:
            library.borrow(score)
        if options.voice:
            options = replace(options, voice=read_voice_settings(listen, kept_audio, library))
        state, options = replace(state, levels=room.machine.state.levels), replace(options, mic=None)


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
    if isinstance(room.machine, VirtualMachine):
        transcriber = load_transcriber(
            voice.whisper, voice.home / "models", terminal.Progress().show, workshop.notice
        )
        hear_on_virtual_clock(microphone, voice, transcriber, room.machine, workshop)
    elif room.voice:
        feeder = _start_feeding(microphone, room)
        workshop.run(until=lambda: not feeder.is_alive())
        workshop.settle()
        if not room.voice.hears:
            raise BadInput("The file could not be heard, for the reason above.")
