"""The threads of the voice's process: they listen, transcribe, voice, and learn how fast the voice is."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue

from manager.voice.heap import give_back_free_memory, keep_free_memory, next_order
from manager.voice.hearing.listener import SpeechListener
from manager.voice.hearing.model_choice import could_afford_better, fetch_better, load_transcriber
from manager.voice.hearing.priming import transcribe
from manager.voice.hearing.transcriber import Transcriber, Transcript
from manager.voice.hearing.turns import Output, Situation, Transcribe
from manager.voice.speaking.predictor import SynthesisTime
from manager.voice.speaking.speaker import Synthesise, VoiceSpeed
from manager.voice.speaking.synthesiser import Synthesiser
from manager.voice.wire import Hearing, InputLevel, Loading, Opening, Setup, TalkButton, Trouble
from music_machine.audio.signals import Captured
from music_machine.processes.priority import INFERENCE_NICENESS, ask_for_prompt_turns, yield_to_the_music
from songs.errors import BadInput

_LEVEL_EVERY_S = 0.06
_IDLE_AFTER_S = 0.3


class Worker:
    """Runs the threads of the voice's process."""

    def __init__(self, setup: Setup, send: Callable[[object], None]) -> None:
        self._settings = setup.settings
        self._send = send
        self._to_listener: SimpleQueue[object] = SimpleQueue()
        self._to_transcriber: SimpleQueue[Transcribe] = SimpleQueue()
        self._to_voice: SimpleQueue[Synthesise] = SimpleQueue()
        self._to_learner: SimpleQueue[tuple[str, int, float]] = SimpleQueue()
        self._times = SynthesisTime(setup.settings.home / "synthesis-times.json")
        # A speech server would charge for them.
        self._openings = deque(() if setup.settings.endpoint else setup.settings.openings)
        self._listener: SpeechListener | None = None
        self._start(self._load, setup)

    def receive(self, message: object) -> None:
        if isinstance(message, Synthesise):
            self._to_voice.put(message)
        elif self._listener or not isinstance(message, Captured):
            self._to_listener.put(message)

    def _load(self, setup: Setup) -> None:
        """One part at a time, the greeting's first: two threads that import the same library can deadlock."""
        settings = self._settings
        if setup.speaks:
            self._start(
                self._speak,
                Synthesiser(settings.voice, settings.endpoint, self._progress("voice"), self._tell),
            )
        if setup.hears:
            self._load_hearing()
        yield_to_the_music(INFERENCE_NICENESS)
        while True:
            self._times.learn(*self._to_learner.get())

    def _load_hearing(self) -> None:
        try:
            # It learns the room's echo from the greeting, while Whisper is still loading.
            self._listener = SpeechListener(self._settings.situation, self._route, deaf=True)
        except BadInput as problem:
            self._tell(str(problem))
            self._send(Hearing(works=False))
            return
        self._start(self._listen, self._listener)
        loaded = threading.Event()
        self._start(self._transcribe, self._listener, loaded)
        loaded.wait()

    def _speak(self, synthesiser: Synthesiser) -> None:
        yield_to_the_music(INFERENCE_NICENESS)
        while True:
            self._send(VoiceSpeed(self._times.line(synthesiser.label) if synthesiser.label else None))
            order = self._next_batch(synthesiser)
            if done := synthesiser.synthesise(order):
                self._send(done)
                if synthesiser.label and done.seconds:
                    self._to_learner.put((synthesiser.label, len(order.text), done.seconds))

    def _next_batch(self, synthesiser: Synthesiser) -> Synthesise:
        """Until it comes, the openings are voiced, but not while the learner's words need the processor."""
        while self._openings:
            with suppress(Empty):
                return self._to_voice.get(timeout=_IDLE_AFTER_S)
            if not self._listener or self._listener.turns.idle:
                text = self._openings.popleft()
                if sound := synthesiser.synthesise(Synthesise(0, text)):
                    self._send(Opening(text, replace(sound, seconds=0.0)))
        return next_order(self._to_voice)

    def _listen(self, listener: SpeechListener) -> None:
        ask_for_prompt_turns()
        level_sent_s = 0.0
        while True:
            match message := self._to_listener.get():
                case Captured(microphone=block):
                    listener.hear(message)
                    if abs(block.at_s - level_sent_s) >= _LEVEL_EVERY_S:
                        level_sent_s = block.at_s
                        self._send(InputLevel(block.at_s, listener.loudness, listener.turns.idle))
                case Situation():
                    listener.turns.situation = message
                case TalkButton(down=down):
                    listener.turns.press(down and not listener.deaf)
                case (int(number), Transcript() as transcript):
                    for output in listener.turns.transcribed(number, transcript):
                        self._route(output)

    def _route(self, output: Output) -> None:
        if isinstance(output, Transcribe):
            self._to_transcriber.put(output)
        else:
            self._send(output)

    def _transcribe(self, listener: SpeechListener, loaded: threading.Event) -> None:
        yield_to_the_music(INFERENCE_NICENESS)
        transcriber = self._load_transcriber()
        listener.deaf = transcriber is None
        self._send(Hearing(works=not listener.deaf))
        loaded.set()
        if transcriber and not self._settings.whisper and could_afford_better(transcriber):
            self._start(fetch_better, self._settings.home / "models", self._tell)
        give_back_free_memory()
        keep_free_memory()
        while transcriber:
            order = next_order(self._to_transcriber)
            # A newer order means that the learner went on speaking.
            if self._to_transcriber.empty():
                transcript = transcribe(transcriber, order.speech, order.priming, self._to_transcriber.empty)
                self._to_listener.put((order.number, transcript))

    def _load_transcriber(self) -> Transcriber | None:
        settings = self._settings
        try:
            return load_transcriber(
                settings.whisper, settings.home / "models", self._progress("hearing"), self._tell
            )
        except BadInput as problem:
            self._tell(str(problem))
            return None

    def _progress(self, part: str) -> Callable[[str, float], None]:
        return lambda text, share: self._send(Loading(part, text, share))

    def _tell(self, text: str) -> None:
        self._send(Trouble(text))

    def _start(self, job: Callable[..., None], *arguments: object) -> None:
        threading.Thread(target=job, args=arguments, daemon=True, name=job.__name__).start()
