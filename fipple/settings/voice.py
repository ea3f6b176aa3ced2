"""What the environment asks of the microphone, the voice and the robot."""

import re
import tempfile
from contextlib import suppress
from pathlib import Path

import prompts
from fipple.settings import environment
from manager.teachers.server import OPENAI_URL
from manager.voice.hearing.turns import ADDRESSINGS, Addressing, Situation
from manager.voice.hearing.whisper_files import is_whisper_folder
from manager.voice.speaking.endpoint import Endpoint
from manager.voice.speaking.piper import DEFAULT_VOICE, is_piper_voice
from manager.voice.speaking.synthesiser import NAMED_VOICES
from manager.voice.wire import VoiceSettings
from music_machine.instruments.midi_decoder import PEDAL_CONTROLLERS
from music_machine.robot.performer import RobotSettings
from songs.errors import BadInput
from songs.files import make_folder
from songs.library import Library

_CONTROLLERS = range(120)


def read_voice_settings(
    listen: Addressing | None, kept_audio: Path | None, library: Library
) -> VoiceSettings:
    situation = Situation(
        addressing=listen or environment.choice("FIPPLE_LISTEN", ADDRESSINGS),
        name=_teacher_name(),
        titles=library.titles,
        frees_gloves=environment.choice("FIPPLE_SPEECH_FREES_GLOVES", ("yes", "no")) == "yes",
    )
    voice = environment.variable("FIPPLE_VOICE") or DEFAULT_VOICE
    if voice not in ("off", "openai", *NAMED_VOICES) and not is_piper_voice(voice):
        raise BadInput(
            f"FIPPLE_VOICE is {voice!r}. Set it to a Piper voice such as {DEFAULT_VOICE}, "
            f"an .onnx file, {', '.join(NAMED_VOICES)}, openai or off."
        )
    return VoiceSettings(
        home=environment.writable_home(),
        situation=situation,
        whisper=_whisper(),
        voice={"off": "", "openai": DEFAULT_VOICE}.get(voice, voice),
        endpoint=_endpoint() if voice == "openai" else None,
        pedal_controller=environment.whole_number("FIPPLE_PEDAL", PEDAL_CONTROLLERS) or PEDAL_CONTROLLERS[0],
        kept_audio=kept_audio and _writable(kept_audio),
        own_prompts=tuple(prompts.replacements().items()),
    )


def read_robot_settings() -> RobotSettings | None:
    robot = RobotSettings(
        environment.variable("FIPPLE_ROBOT"),
        environment.whole_number("FIPPLE_ROBOT_CHANNEL", range(1, 17)) or 1,
        environment.whole_number("FIPPLE_ROBOT_MOUTH", _CONTROLLERS),
        environment.whole_number("FIPPLE_ROBOT_EXPRESSION", _CONTROLLERS),
    )
    if robot.mouth_controller is not None and robot.mouth_controller == robot.mood_controller:
        raise BadInput(
            "FIPPLE_ROBOT_MOUTH and FIPPLE_ROBOT_EXPRESSION are the same. Give each its own controller."
        )
    return robot if robot.port_name else None


def _teacher_name() -> str:
    name = " ".join(environment.variable("FIPPLE_TEACHER_NAME").split()) or Situation.name
    if len(name) > 30 or not name.replace(" ", "").isalpha():
        raise BadInput("FIPPLE_TEACHER_NAME is not a name that can be said. Give up to 30 letters.")
    return name


def _whisper() -> str:
    name = environment.variable("FIPPLE_WHISPER")
    folder = Path(name)
    with suppress(RuntimeError):
        folder = folder.expanduser()
    is_hub_name = re.fullmatch(r"\w[\w.-]{0,95}(?:/\w[\w.-]{0,95})?", name) and not folder.exists()
    if name and not is_hub_name and not is_whisper_folder(folder):
        raise BadInput(
            f"FIPPLE_WHISPER is {name!r}. Set it to a hub name such as openai/whisper-small, or a folder "
            "with config.json, and model.bin or model.safetensors."
        )
    return f"openai/whisper-{name}" if is_hub_name and "/" not in name else name


def _endpoint() -> Endpoint:
    """The teacher's key goes to the teacher's server and to no other."""
    own_url = environment.web_address("FIPPLE_SPEECH_URL")
    url = own_url or environment.web_address("OPENAI_BASE_URL")
    key = environment.key("FIPPLE_SPEECH_KEY") or ("" if own_url else environment.key("OPENAI_API_KEY"))
    if not (url or key):
        raise BadInput(
            "FIPPLE_VOICE is openai, but there is no server. Set FIPPLE_SPEECH_URL or OPENAI_API_KEY."
        )
    return Endpoint(
        url or OPENAI_URL,
        environment.variable("FIPPLE_SPEECH_MODEL") or "gpt-4o-mini-tts",
        environment.variable("FIPPLE_SPEECH_VOICE") or "coral",
        key,
    )


def _writable(folder: Path) -> Path:
    try:
        make_folder(folder)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise BadInput(f"Cannot write in {folder} ({error.strerror}). Give --keep-audio a folder.") from error
    return folder.resolve()
