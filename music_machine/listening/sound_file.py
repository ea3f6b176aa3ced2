"""A recording in any usual format, a piece at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from music_machine.audio.voices import Samples
from music_machine.listening.sound_damage import Damage
from songs.errors import BadInput
from songs.packages import has, need

if TYPE_CHECKING:
    import av

SUFFIXES = (
    *(".wav", ".w64", ".flac", ".aif", ".aiff", ".aifc", ".caf"),
    *(".mp3", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".mp4", ".mov", ".webm", ".mka"),
)
LONGEST_S = 4 * 3600
# Playlists and the like would have FFmpeg open other files and addresses.
_CONTAINERS = "wav,w64,flac,mp3,ogg,mov,aac,aiff,caf,matroska"
_SIGNATURES = (b"WAVE", b"fLaC", b"OggS", b"ftyp", b"AIFF", b"ID3")
_MIDI_BEGINS_WITHIN = 256
_NOT_SOUND = (
    "It is damaged, or not a sound file that Fipple reads. Save it again as WAV, FLAC, MP3, OGG or M4A."
)
PIECE_S = 2

Progress = Callable[[float], object]
Warn = Callable[[str], object]


def is_sound(path: Path) -> bool:
    """By what is in it, and failing that by its name."""
    head = b""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                head = file.read(_MIDI_BEGINS_WITHIN)
    if b"MThd" in head:
        return False
    if any(signature in head[:12] for signature in _SIGNATURES) or path.suffix.lower() in SUFFIXES:
        return True
    if head and has("av"):
        with _ending_where_damaged(), path.open("rb") as file, _opened(file) as container:
            return bool(container.streams.audio)
    return False


def read_sound(
    path: Path,
    rate: int,
    progress: Progress = lambda _: None,
    stereo: bool = False,
    longest_s: int = LONGEST_S,
    warn: Warn = lambda _: None,
) -> Iterator[Samples]:
    """Use it inside `naming`. What can be read of a damaged file is, and at its end `warn` says where."""
    if not path.is_file():
        raise BadInput("There is no such file. Check the path.")
    if not path.stat().st_size:
        raise BadInput("The file is empty. Save or download it again.")
    need("Reading a sound file", "av")
    too_long = BadInput(f"It is over the limit of {longest_s // 60} minutes. Split it up.")
    read, damage = 0, None
    with path.open("rb") as file, _ending_where_damaged(), _opened(file) as container:
        length_s = (container.duration or 0) / 1e6
        if length_s > longest_s:
            raise too_long
        damage = Damage(path, length_s if _states_its_length(container) else 0.0)
        for sound in _resampled(_frames(container, damage), rate):
            if (read := read + sound.shape[1]) > longest_s * rate:
                raise too_long
            progress(min(1.0, read / rate / length_s) if length_s else 0.0)
            yield sound.T if stereo else _mono(sound)
    if not (read and damage):
        raise BadInput(_NOT_SOUND)
    for warning in damage.warnings():
        warn(warning)
    progress(1.0)


def _opened(file: BinaryIO) -> "av.container.InputContainer":
    import av

    return av.open(file, "r", options={"format_whitelist": _CONTAINERS}, metadata_errors="ignore")


def _states_its_length(container: "av.container.InputContainer") -> bool:
    """Bare AAC never does, an MP3 only in the header that gives its start, and a film for its picture."""
    name = container.format.name
    if name == "mp3":
        return bool(container.streams.audio[0].start_time)
    return name != "aac" and (name == "flac" or not container.streams.video)


@contextmanager
def _ending_where_damaged() -> Iterator[None]:
    import av

    try:
        yield
    except (av.FFmpegError, IndexError, ValueError, OSError) as error:
        if isinstance(error, BadInput):
            raise


def _frames(
    container: "av.container.InputContainer", damage: Damage
) -> Iterator[tuple[float, "av.AudioFrame"]]:
    """Each with the seconds that were lost before it."""
    import av

    try:
        for packet in container.demux(container.streams.audio[0]):
            try:
                frames = [frame for frame in packet.decode() if isinstance(frame, av.AudioFrame)]
            except av.FFmpegError:
                damage.bad_packet(bytes(packet))
                continue
            for frame in frames:
                yield damage.gap_before(frame.time, frame.samples / frame.rate), frame
    except av.FFmpegError:
        damage.bad_packet(b"")


def _resampled(frames: Iterator[tuple[float, "av.AudioFrame"]], rate: int) -> Iterator[Samples]:
    """Silence stands in for what was lost. Files that were joined may change their rate or channels."""
    import av

    resampler, kind = av.AudioResampler(), None
    for lost_s, frame in frames:
        if lost_s or kind != (frame.rate, frame.layout.name, frame.format.name):
            yield from map(_samples, resampler.resample(None))
            resampler = av.AudioResampler("fltp", "stereo", rate, frame_size=PIECE_S * rate)
            kind = frame.rate, frame.layout.name, frame.format.name
        for left in range(round(lost_s * rate), 0, -PIECE_S * rate):
            yield np.zeros((2, min(left, PIECE_S * rate)), np.float32)
        frame.pts = None
        yield from map(_samples, resampler.resample(frame))
    yield from map(_samples, resampler.resample(None))


def _samples(frame: "av.AudioFrame") -> Samples:
    return np.nan_to_num(frame.to_ndarray()).clip(-4, 4).astype(np.float32)


def _mono(sound: Samples) -> Samples:
    """Channels that are wired against each other would cancel."""
    left, right = sound
    opposed = np.square(left + right).sum() < 0.1 * np.square(left - right).sum()
    return np.asarray(left if opposed else (left + right) / 2)
