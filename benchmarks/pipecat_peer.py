"""A Pipecat voice bot with Fipple's models, as the peer in the voice latency benchmark.

It needs an environment of its own, with `pipecat-ai[local,whisper]==1.15.0` and `platformdirs`.
It prints `ready` once it listens, and then a line of JSON for each transcript and each end of a turn.
"""

import argparse
import asyncio
import json
import os
import time

import numpy as np
import pyaudio
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.audio.vad.vad_analyzer import VAD_STOP_SECS
from pipecat.frames.frames import InputAudioRawFrame, TranscriptionFrame, TTSAudioRawFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.settings import TTSSettings
from pipecat.services.tts_service import TTSService
from pipecat.services.whisper.stt import WhisperSTTService
from pipecat.transports.local.audio import (
    LocalAudioInputTransport,
    LocalAudioOutputTransport,
    LocalAudioTransportParams,
)
from pipecat.turns.user_stop import SpeechTimeoutUserTurnStopStrategy
from pipecat.turns.user_turn_strategies import UserTurnStrategies
from pipecat.workers.runner import WorkerRunner

from manager.voice.speaking.piper import PiperVoice

DEVICE_RATE = 48_000
HEARING_RATE = 16_000
_STEP = DEVICE_RATE // HEARING_RATE
_LOW_PASS = np.sinc(np.arange(-24, 25) / _STEP) * np.hamming(49) / _STEP


class Microphone(LocalAudioInputTransport):
    """JACK gives only 48 kHz and Silero takes 16. Pipecat's stream resampler would add its own delay."""

    _tail = np.zeros(len(_LOW_PASS) - 1)

    async def push_audio_frame(self, frame):
        samples = np.concatenate([self._tail, np.frombuffer(frame.audio, np.int16)])
        self._tail = samples[-len(self._tail) :]
        slower = np.convolve(samples, _LOW_PASS, "valid")[::_STEP]
        await super().push_audio_frame(InputAudioRawFrame(pcm(slower), HEARING_RATE, 1))


class Voice(TTSService):
    def __init__(self, piper):
        settings = TTSSettings(model=None, voice=piper.label, language=None)
        super().__init__(push_start_frame=True, push_stop_frames=True, settings=settings)
        self._piper = piper

    async def run_tts(self, text, context_id):
        samples, rate = await asyncio.to_thread(self._piper.synthesise, text)
        yield TTSAudioRawFrame(pcm(samples * 32767), rate, 1, context_id=context_id)


def pcm(samples):
    return samples.clip(-32768, 32767).astype(np.int16).tobytes()


def report(event, text):
    print(json.dumps({"event": event, "at_s": time.perf_counter(), "text": text}), flush=True)


async def warm_services(options):
    # This package asks for one thread, and CTranslate2 reads the variable as it loads the model.
    os.environ["OMP_NUM_THREADS"] = str(os.cpu_count())
    settings = WhisperSTTService.Settings(model=options.whisper, initial_prompt=options.prompt)
    whisper = WhisperSTTService(device="cpu", compute_type="int8", settings=settings)
    piper = PiperVoice(options.voice, progress=lambda *_: None)
    samples, rate = piper.synthesise("Let us play the first line.")
    speech = np.interp(np.arange(0, len(samples), rate / HEARING_RATE), np.arange(len(samples)), samples)
    async for _ in whisper.run_stt(pcm(speech * 32767)):
        pass
    return whisper, Voice(piper)


def turn_taking(stop_s):
    params = LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer())
    if stop_s is not None:
        # The timeout starts only after the detector's own silence.
        timeout = SpeechTimeoutUserTurnStopStrategy(user_speech_timeout=max(0, stop_s - VAD_STOP_SECS))
        params.user_turn_strategies = UserTurnStrategies(stop=[timeout])
    return params


async def converse(options):
    whisper, voice = await warm_services(options)
    settings = OpenAILLMService.Settings(system_instruction="You are a music teacher. Answer briefly.")
    model = OpenAILLMService(api_key="unused", base_url=options.url, settings=settings)
    learner, teacher = LLMContextAggregatorPair(LLMContext(), user_params=turn_taking(options.stop_s))
    audio = pyaudio.PyAudio()
    devices = LocalAudioTransportParams(
        audio_in_enabled=True, audio_in_sample_rate=DEVICE_RATE, audio_out_enabled=True
    )
    microphone, speaker = Microphone(audio, devices), LocalAudioOutputTransport(audio, devices)
    worker = PipelineWorker(
        Pipeline([microphone, whisper, learner, model, voice, speaker, teacher]),
        params=PipelineParams(audio_in_sample_rate=HEARING_RATE, audio_out_sample_rate=DEVICE_RATE),
        # These observers serve remote clients and tracing, and would take processor time from Whisper.
        enable_rtvi=False,
        enable_turn_tracking=False,
        idle_timeout_secs=None,
    )

    def on_frame(_, frame):
        if isinstance(frame, TranscriptionFrame):
            report("transcript", frame.text.strip())

    whisper.add_event_handler("on_before_push_frame", on_frame)
    learner.add_event_handler("on_user_turn_stopped", lambda _, __, turn: report("turn_ended", turn.content))
    worker.add_event_handler("on_pipeline_started", lambda *_: print("ready", flush=True))
    runner = WorkerRunner(handle_sigterm=True)
    await runner.add_workers(worker)
    await runner.run()
    audio.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--whisper", required=True, help="a folder with a CTranslate2 model")
    parser.add_argument("--voice", required=True, help="the name of a Piper voice")
    parser.add_argument("--url", required=True, help="the base URL of an OpenAI-compatible server")
    parser.add_argument("--prompt", required=True, help="Whisper's initial prompt")
    parser.add_argument("--stop-s", type=float, help="end a turn after this silence, without Smart Turn")
    asyncio.run(converse(parser.parse_args()))


if __name__ == "__main__":
    main()
