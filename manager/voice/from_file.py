"""A workshop in which a sound file stands in for the microphone, on either clock."""

import time
from collections.abc import Callable
from dataclasses import replace

from manager.dialogue.floor import Voice
from manager.voice.handover import hand_over
from manager.voice.hearing.listener import SpeechListener
from manager.voice.hearing.priming import transcribe
from manager.voice.hearing.recordings import MicrophoneFile
from manager.voice.hearing.transcriber import Transcriber
from manager.voice.hearing.turns import Output, Situation, Transcribe, Turn
from manager.voice.live import LiveVoice
from manager.voice.wire import VoiceSettings
from manager.workshop.workshop import Workshop
from music_machine.audio.signals import Captured
from music_machine.link import MachineLink, VirtualMachine

# Speech at the very end of the file must have had time to open a turn.
_TAIL_S = 0.5


def listener_that_waits_for(
    transcriber: Transcriber, situation: Situation, report: Callable[[Voice | Turn], None]
) -> SpeechListener:
    def route(output: Output) -> None:
        if isinstance(output, Transcribe):
            transcript = transcribe(transcriber, output.speech, output.priming)
            for more in listener.turns.transcribed(output.number, transcript):
                route(more)
        else:
            report(output)

    listener = SpeechListener(situation, route)
    return listener


def hear_on_virtual_clock(
    file: MicrophoneFile,
    settings: VoiceSettings,
    transcriber: Transcriber,
    machine: VirtualMachine,
    workshop: Workshop,
) -> None:
    """The file and the music share the clock, which stands still while Whisper or the teacher works."""
    listener = listener_that_waits_for(
        transcriber, settings.situation, lambda output: hand_over(output, workshop.inbox, settings.kept_audio)
    )
    workshop.settle()
    for block, over_for_s in file.blocks(machine.now_s()):
        if over_for_s > _TAIL_S and listener.turns.idle:
            break
        machine.run_until(block.at_s + len(block.samples) / block.rate)
        state = machine.state
        listener.turns.situation = replace(
            settings.situation,
            song=state.song.title,
            practising=state.activity == "practice",
            being_felt=state.is_being_felt,
        )
        listener.hear(Captured(block))
        workshop.catch_up()
    workshop.settle()


def hear_in_real_time(file: MicrophoneFile, voice: LiveVoice, machine: MachineLink) -> None:
    """Returns once the last turn has been handed over. The workshop runs on another thread."""
    while voice.hears is None:
        time.sleep(0.05)
    for block, over_for_s in file.blocks(machine.now_s()):
        level = voice.level
        caught_up = over_for_s > _TAIL_S + block.at_s - level.at_s and level.between_turns
        if voice.hears is False or caught_up or (over_for_s and voice.situation.addressing == "off"):
            return
        time.sleep(max(0.0, block.at_s + len(block.samples) / block.rate - machine.now_s()))
        voice.hear(Captured(block))
