"""fipple calibrate"""

import sys
import threading
from contextlib import ExitStack, closing, suppress

from fipple import terminal
from fipple.calibrate.at_terminal import TerminalAsker
from fipple.calibrate.boards import BenchBoards
from fipple.calibrate.fitting import Fitter, travels_in_words
from fipple.calibrate.flute import FluteMeter, flute_in_words, with_flute
from fipple.calibrate.saving import save_records
from fipple.calibrate.speakers import NoSpeakers, OwnSpeakers, Speakers
from fipple.home.learner_name import checked_name
from fipple.home.learners import known_names, open_school, stored_already
from fipple.settings import environment
from fipple.settings.rig import calibration_path, checked_ports
from music_machine.audio.microphone import Microphone
from music_machine.audio.signals import Block
from music_machine.instruments.messages import NoteOn, Pedal, Playing
from music_machine.instruments.midi_ports import MidiPorts
from music_machine.rig.bench import Bench
from music_machine.rig.calibration import FluteSettings, read_calibration
from music_machine.rig.state import BoardState
from songs.errors import BadInput


def run_calibrate(
    learner: str | None, ports: tuple[str, ...], refit: bool, sound: bool, tap: bool, keys: bool
) -> None:
    name = checked_name(learner)
    environment.writable_home()
    if sound or tap or keys:
        if ports or refit:
            raise BadInput(
                "--sound, --tap and --keys measure the sound alone. Fit the gloves in a run of their own."
            )
        if sound or tap:
            _measure_sound(tap)
        if keys:
            _measure_keys()
    elif not _fit_boards(name, ports, refit):
        terminal.say("No glove or flute board was found, so the sound delay is measured.")
        _measure_sound(tap=False)


def _measure_sound(tap: bool) -> None:
    from fipple.calibrate.sound import measure_round_trip

    name, blocks = environment.variable("FIPPLE_MICROPHONE"), list[Block]()
    with ExitStack() as leaving:
        try:
            speakers = leaving.enter_context(closing(OwnSpeakers()))
            leaving.enter_context(closing(Microphone(speakers.clock, name, blocks.append)))
        except BadInput as problem:
            raise BadInput(
                "The sound delay cannot be measured without a sound output and a microphone. "
                "Connect both; fipple doctor checks them. For MIDI or the keys, --keys needs no microphone."
            ) from problem
        terminal.say(measure_round_trip(TerminalAsker(), speakers, blocks, tap))


def _measure_keys() -> None:
    from fipple.calibrate.sound import measure_keys

    pressed_s: list[float] = []

    def play(playing: Playing | Pedal) -> None:
        if isinstance(playing, NoteOn):
            pressed_s.append(playing.at_s)

    def take_enter() -> None:
        # Unbuffered, since Python cannot exit while a thread holds the buffer's lock.
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as typed:
            while typed.read(1024):
                pressed_s.append(speakers.now_s())

    with closing(OwnSpeakers()) as speakers:
        MidiPorts("", speakers.now_s, play, terminal.say)
        if sys.stdin and sys.stdin.isatty():
            threading.Thread(target=take_enter, daemon=True, name="enter").start()
        terminal.say(measure_keys(TerminalAsker(), speakers, pressed_s))


def _fit_boards(name: str | None, ports: tuple[str, ...], refit: bool) -> bool:
    """False if none was found, and none was asked for."""
    with Bench(checked_ports(ports), read_calibration(calibration_path()), name or "") as bench:
        boards = BenchBoards(bench)
        if not (boards.found or ports or refit or name or bench.problems):
            return False
        if not boards.found:
            raise BadInput(
                " ".join(bench.problems)
                or "No board was found. Plug one in, or start `fipple rig` and name its path with --port."
            )
        for problem in bench.problems:
            terminal.say(problem, aside=True)
        if not name:
            raise BadInput("A calibration belongs to a wearer. Add --learner NAME.")
        learner = open_school().find(name) if known_names() else None
        gloves = [board for board in boards.found if board.condition.fingers]
        real = any(not board.condition.simulated for board in gloves)
        if real and not (sys.stdin and sys.stdin.isatty()):
            raise BadInput(
                "Only a person may arm real gloves. Run this in a terminal, with no redirected input."
            )
        if refit and not any(board.record.mounts for board in gloves):
            raise BadInput("A refit needs gloves that have been calibrated. Run this once without --refit.")
        for board in boards.found:
            terminal.say(f"Found the {board.condition.label} on {board.place}.")
        records = {}
        if gloves:
            stored = stored_already(name)
            fitter = Fitter(TerminalAsker(), boards, gloves, name, stored.comfort().spared if stored else ())
            records = fitter.refit(one_by_one=False) if refit else fitter.fit_each_finger()
            boards.hold()
            save_records(records, name, learner)
            terminal.say(f"Saved the gloves for {name}:")
            for line in travels_in_words(records, name):
                terminal.say(f"  {line}")
        for board in boards.found:
            if board.condition.flute and not refit:
                flute = _measure_flute(boards, board)
                record = with_flute(records.get(board.identity, board.record), name, flute)
                save_records({board.identity: record}, name, learner)
                terminal.say(f"Saved. {flute_in_words(flute)}")
    terminal.say(f"Start a workshop with --learner and the name {name} to use it.")
    return True


def _measure_flute(boards: BenchBoards, flute: BoardState) -> FluteSettings:
    speakers: Speakers = NoSpeakers()
    with ExitStack() as leaving:
        with suppress(BadInput):
            speakers = leaving.enter_context(closing(OwnSpeakers()))
        return FluteMeter(TerminalAsker(), boards, speakers, flute).measure()
