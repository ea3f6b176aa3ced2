"""A learner's own machine, manager and journal, as on the stage, joined to their browser."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial

from fipple.home.consent import gate_for, voice_for
from fipple.home.deletion import leaving_nothing_if_deleted
from fipple.home.songs import library_of
from fipple.settings import environment
from fipple.studio import messages, speech
from fipple.studio.live.fingers import BrowserFingers
from fipple.studio.live.lessons import after_the_lesson
from fipple.studio.live.machine import BrowserMachine
from fipple.studio.live.paused_notes import PausedNotes
from fipple.studio.live.sound import BrowserSound
from fipple.studio.live.speech import BrowserSpeech
from fipple.studio.live.view import View
from fipple.studio.outbox import Outbox
from fipple.studio.services import Studio, song_called
from fipple.studio.sheet import sheet_of
from fipple.workshop.attendees import attendee
from fipple.workshop.last_place import where_they_were
from fipple.workshop.local import new_journal_path
from fipple.workshop.opening_state import PlayerSetup, opening_state
from fipple.workshop.teachers import choose_teacher
from learner import sight_reading
from learner.paths import repertoire_in
from learner.store.learner import Learner
from manager.context.news import Surroundings
from manager.functions.calls import Wait
from manager.functions.catalogue import checked
from manager.functions.partners import backing_path
from manager.journal.writing import Journal
from manager.workshop.attendee import Attendee
from manager.workshop.inbox import Inbox
from manager.workshop.workshop import Teaching, Workshop
from music_machine import commands, events
from music_machine.audio.signals import Captured
from music_machine.display.engraving import stretch_around
from music_machine.instruments.keyboard_flute import KeyboardFlute
from music_machine.instruments.messages import SUSTAINING, NoteOff, NoteOn, Pedal, Playing, Sustain
from music_machine.instruments.midi_decoder import MidiDecoder
from music_machine.live.note_listener import NoteListenerProcess
from music_machine.state import MachineState
from songs.errors import BadInput
from songs.library import Library


class BrowserWorkshop:
    """One learner's workshop, joined to their browser.

    Opening and closing take a moment, so they are for a thread. `receive` never waits.
    """

    def __init__(self, hello: messages.Hello, learner: Learner, studio: Studio, outbox: Outbox) -> None:
        self._studio, self._outbox, self._library = studio, outbox, library_of(learner.name, studio.library)
        pupil = attendee(learner.name, learner, has_gloves=False)
        state = _opening_state(hello, self._library, pupil)
        self._machine = machine = BrowserMachine(state, hello.delay_s, outbox, hello.by_microphone)
        self._sound, view = BrowserSound(outbox), View(outbox, state)
        self._midi, self._flute = MidiDecoder(), KeyboardFlute()
        self._paused = PausedNotes(hello.delay_s)
        self._width, self._engraved = hello.width, tuple[object, ...]()
        self._engraving: Future[str] | None = None
        self._told_level: object = None
        voice = voice_for(studio.voice, learner.name)
        self._speech = BrowserSpeech(
            outbox,
            lambda text: studio.talker.submit(speech.voiced, text, voice),
            hello.aloud and bool(voice.voice),
        )
        fingers = BrowserFingers(outbox, studio.engraver)
        for listener in (view.follow, self._sound.follow, self._follow, fingers.follow, self._paused.follow):
            machine.listen(listener)
            listener(events.StateChanged(0.0, state))
        teaching = None
        if hello.teacher:
            server = studio.server and replace(studio.server, gate=gate_for(learner.name))
            teacher = choose_teacher(server, pupil, self._library, studio.daily_tokens)
            seen = Surroundings("studio", "midi" if hello.midi else "keys")
            teaching = Teaching(
                teacher, bool(hello.song), token_budget=studio.token_budget, surroundings=seen
            )
        journal = Journal(new_journal_path(), environment.variable("OPENAI_API_KEY"))
        journal.watch(view.hear_journal)
        self._leaving = ExitStack()
        self._leaving.enter_context(leaving_nothing_if_deleted(learner, journal))
        inbox = Inbox(journal, machine.now_s)
        self._workshop = Workshop(machine, inbox, self._library, pupil, teaching, speech=self._speech)
        # After the workshop's own listeners, so that a take is saved before the page is told.
        machine.listen(partial(self._tell_once_saved, learner))
        self._note_listener = (
            NoteListenerProcess(machine, environment.home() / "listening.log", self._workshop.inbox.notice)
            if hello.microphone
            else None
        )
        self._workshop.notebook.on_take = lambda take: outbox.send("take_stored", take=take)
        self._manager = threading.Thread(target=self._workshop.run, daemon=True, name="manager")
        outbox.send("ready", has_voice=bool(voice.voice))
        self._manager.start()

    def receive(self, message: messages.Message | Captured) -> None:
        if isinstance(message, Captured):
            self._machine.capture(message)
            return
        playing = [*self._playing_in(message)]
        ended = self._paused.ending(message.t, playing, wind=self._machine.state.wind is not None)
        if isinstance(message, messages.LetGo) and message.pausing:
            playing = self._paused.hold(playing)
        for played in (*ended, *playing):
            self._machine.hear(played)
        self._tick(message.t)
        match message:
            case messages.Call():
                self._call(message)
            case messages.Say(text=text):
                self._workshop.inbox.say(text)
            case messages.Resize(width=width):
                self._width = width
                self._engrave(self._machine.state)
            case messages.Aloud(aloud=aloud):
                self._speech.aloud = aloud and bool(self._studio.voice.voice)

    def close(self) -> None:
        """A take that is under way is ended and saved."""
        if self._note_listener:
            self._note_listener.close()
        self._workshop.inbox.stop()
        self._manager.join()
        self._workshop.close()
        self._leaving.close()

    def _playing_in(self, message: messages.Message) -> Iterator[NoteOn | NoteOff | Sustain]:
        self._midi.wind = self._machine.state.wind is not None
        played: list[Playing | Pedal] = [*self._midi.advance(message.t)]
        match message:
            case messages.Midi():
                played += self._midi.decode(message.data, message.t)
            case messages.Key():
                played += (self._flute.press if message.down else self._flute.release)(message.key, message.t)
            case messages.LetGo():
                played += [*self._midi.release_all(message.t), *self._flute.release_all(message.t)]
        self._machine.slurs_known_after_s = self._midi.known_after_s
        for each in played:
            if isinstance(each, NoteOn | NoteOff):
                yield each
            elif isinstance(each, Pedal) and each.controller == SUSTAINING:
                yield Sustain(message.t, each.down)

    def _tick(self, now_s: float) -> None:
        reading = self._note_listener.reading if self._note_listener else None
        self._machine.tick(now_s, reading.at_s if reading else None)
        self._sound.keep_ahead_of(now_s)
        if self._note_listener and reading and reading is not self._told_level:
            self._told_level = reading
            self._outbox.send("level", **vars(reading), ready=self._note_listener.ready)

    def _call(self, call: messages.Call) -> None:
        try:
            if not isinstance(command := checked(call.name, call.arguments), Wait):
                self._workshop.inbox.do_by_hand(command)
        except BadInput as problem:
            self._outbox.send("notice", text=str(problem))

    def _follow(self, event: events.Event) -> None:
        if isinstance(event, events.StateChanged):
            self._speech.speed = event.state.voice_speed
            self._engrave(event.state)

    def _tell_once_saved(self, learner: Learner, event: events.Event) -> None:
        def tell(state: MachineState) -> None:
            with suppress(BadInput):
                self._outbox.send("saved", lesson=after_the_lesson(learner, state))

        if isinstance(event, events.PracticeEnded | events.RoutineEnded):
            self._workshop.dispatcher.take_recorder.in_turn(partial(tell, self._machine.state))

    def _engrave(self, state: MachineState) -> None:
        wanted = state.song, stretch_around(state.song, state.segment.first_bar), self._width
        if self._engraved[:1] and self._engraved[0] is state.song and self._engraved[1:] == wanted[1:]:
            return
        if self._engraving:
            self._engraving.cancel()
        if not self._engraved or self._engraved[0] is not state.song:
            threading.Thread(target=self._look_for_backing, args=(state.song.title,), daemon=True).start()
        self._engraved, self._engraving = wanted, self._studio.engraver.submit(sheet_of, *wanted)
        self._engraving.add_done_callback(self._show_sheet)

    def _show_sheet(self, made: Future[str]) -> None:
        if made is self._engraving and not made.cancelled():
            if made.exception():
                self._outbox.send("notice", text="The score could not be drawn. Reload the page.")
            else:
                self._outbox.put(made.result())

    def _look_for_backing(self, title: str) -> None:
        with suppress(BadInput):
            self._outbox.send(
                "backing", exists=backing_path(self._library, self._library.find(title)).exists()
            )


def _opening_state(hello: messages.Hello, library: Library, pupil: Attendee) -> MachineState:
    """Settings that no longer fit the song are left out."""
    song = library.entries[0].load() if hello.song else where_they_were(pupil.name, library, PlayerSetup())[0]
    if (
        hello.song == sight_reading.TITLE
        and pupil.stored
        and not repertoire_in(library).song_called(hello.song)
    ):
        song = library.borrow(
            sight_reading.phrase_for(pupil.stored, PlayerSetup(hello.instrument).state_with(song))
        )
    elif hello.song:
        song = song_called(hello.song, library)
    choices: list[commands.Command] = [
        commands.SetHapticMode(mode=hello.mode),
        commands.ModifyTempo(tempo_multiplier=hello.tempo),
        commands.SelectHands(hands=hello.hands),
    ]
    if hello.bars:
        choices.append(commands.SelectSegment(begin=hello.bars[0], end=hello.bars[1]))
    setup = PlayerSetup(hello.instrument, acoustic=hello.microphone, partner=hello.partner)
    state = opening_state(song, setup, library, pupil, choices, skips_what_fails=True)
    return replace(state, calibrated=hello.measured)
