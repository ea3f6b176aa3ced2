"""What the microphone's listener makes of real speech that is not meant for a music teacher."""

import tempfile
from pathlib import Path

from benchmarks.training.language_lines import CLINC
from fipple.settings.voice import read_voice_settings
from manager.voice.from_file import listener_that_waits_for
from manager.voice.hearing.model_choice import load_transcriber
from manager.voice.hearing.recordings import MicrophoneFile
from manager.voice.hearing.turns import Turn
from music_machine.audio.signals import Captured
from songs.library import Library

CORPORA = ("speech-orders", "speech-learners")


def turns_in(clip, transcriber, situation):
    outputs = []
    listener = listener_that_waits_for(transcriber, situation, outputs.append)
    for block, over_for_s in MicrophoneFile(clip).blocks(0.0):
        if over_for_s > 0.5 and listener.turns.idle:
            break
        listener.hear(Captured(block))
    return [output.text for output in outputs if isinstance(output, Turn) and output.text]


def heard_in_clips():
    """Each turn that would reach the teacher, by corpus."""
    situation = read_voice_settings(None, None, Library(None)).situation
    with tempfile.TemporaryDirectory() as models:
        transcriber = load_transcriber("", Path(models), print, print)
        return {
            corpus: [
                text
                for clip in sorted((CLINC.parent / corpus).glob("*.wav"))
                for text in turns_in(clip, transcriber, situation)
            ]
            for corpus in CORPORA
        }
