"""Pictures and samples into a file, by FFmpeg's libraries. Both are stamped by count, and cannot drift."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.video.reformatter import Colorspace, VideoReformatter
from pygame import Surface

from fipple.film.speech import RATE
from music_machine.audio.voices import Samples
from songs.errors import BadInput

_BT_709, _LIMITED_RANGE = 1, 1
_KEY_FRAME_EVERY_S = 5
_SOUND_BITS_PER_S = 96_000


@dataclass(frozen=True)
class Format:
    container: str
    picture_codec: str
    sound_codec: str | None
    frames_per_s: int
    picture_options: dict[str, str] = field(default_factory=dict)
    container_options: dict[str, str] = field(default_factory=dict)


FORMATS = {
    ".mp4": Format("mp4", "h264", "aac", 30, {"preset": "veryfast", "crf": "20"}, {"movflags": "faststart"}),
    ".webm": Format(
        "webm",
        "libvpx-vp9",
        "libopus",
        30,
        {"deadline": "realtime", "cpu-used": "8", "crf": "28", "b": "0", "tune-content": "screen"},
    ),
    ".gif": Format("gif", "gif", None, 10),
}


def format_of(path: Path) -> Format:
    if not (found := FORMATS.get(path.suffix.lower())):
        raise BadInput(f"--video {path} names no kind of film. End it in .mp4, .webm or .gif.")
    for codec in filter(None, (found.picture_codec, found.sound_codec)):
        try:
            av.Codec(codec, "w")
        except ValueError as error:
            raise BadInput(
                f"This computer's PyAV cannot write {codec}. Install it with pip, or choose another ending."
            ) from error
    return found


def write_film(
    path: Path, kind: Format, size: tuple[int, int], moments: Iterable[tuple[Surface, Samples]]
) -> None:
    """Each moment is a picture, with the sound that lasts as long."""
    assert kind.sound_codec
    with av.open(str(path), "w", kind.container, container_options=kind.container_options) as file:
        video: Any = file.add_stream(kind.picture_codec, kind.frames_per_s, kind.picture_options)
        (video.width, video.height), video.pix_fmt = size, "yuv420p"
        video.gop_size = _KEY_FRAME_EVERY_S * kind.frames_per_s
        # Left unsaid, players guess, and the notes' colours shift.
        video.colorspace = video.color_primaries = video.color_trc = _BT_709
        video.color_range = _LIMITED_RANGE
        audio: Any = file.add_stream(kind.sound_codec, RATE, layout="mono")
        audio.bit_rate = _SOUND_BITS_PER_S
        converter, samples_written = VideoReformatter(), 0
        for number, (pixels, samples) in enumerate(moments):
            picture = converter.reformat(
                _frame(pixels), format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range="MPEG"
            )
            picture.pts, picture.time_base = number, Fraction(1, kind.frames_per_s)
            sound = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
            sound.sample_rate, sound.pts, sound.time_base = RATE, samples_written, Fraction(1, RATE)
            samples_written += len(samples)
            file.mux([*video.encode(picture), *audio.encode(sound)])
        file.mux([*video.encode(None), *audio.encode(None)])


def write_animation(
    path: Path, kind: Format, size: tuple[int, int], samples: Iterable[Surface], pictures: Iterable[Surface]
) -> None:
    """One palette, from the `samples`, serves all. Then only what changes in a picture need be stored."""
    step = Fraction(1, kind.frames_per_s)
    palette = _palette_of(samples, size, step)
    graph = av.filter.Graph()
    source, colours = _source(graph, size, step), graph.add_buffer(template=None, **_like(palette, step))
    mapping, sink = graph.add("paletteuse", "dither=none:diff_mode=rectangle"), graph.add("buffersink")
    source.link_to(mapping, 0, 0)
    colours.link_to(mapping, 0, 1)
    mapping.link_to(sink)
    graph.configure()
    colours.push(palette)
    colours.push(None)
    with av.open(str(path), "w", kind.container) as file:
        video: Any = file.add_stream(kind.picture_codec, kind.frames_per_s)
        (video.width, video.height), video.pix_fmt = size, "pal8"
        for number, pixels in enumerate(pictures):
            frame = _frame(pixels)
            frame.pts, frame.time_base = number, step
            source.push(frame)
            file.mux(video.encode(sink.pull()))
        file.mux(video.encode(None))


def _palette_of(pictures: Iterable[Surface], size: tuple[int, int], step: Fraction) -> av.VideoFrame:
    graph = av.filter.Graph()
    source = _source(graph, size, step)
    graph.link_nodes(source, graph.add("palettegen"), graph.add("buffersink")).configure()
    for number, pixels in enumerate(pictures):
        frame = _frame(pixels)
        frame.pts = number
        source.push(frame)
    source.push(None)
    palette = graph.pull()
    assert isinstance(palette, av.VideoFrame)
    palette.pts = 0
    return palette


def _source(graph: Any, size: tuple[int, int], step: Fraction) -> Any:
    return graph.add_buffer(width=size[0], height=size[1], format="bgr0", time_base=step)


def _like(frame: av.VideoFrame, step: Fraction) -> dict[str, Any]:
    return {"width": frame.width, "height": frame.height, "format": frame.format, "time_base": step}


def _frame(pixels: Surface) -> av.VideoFrame:
    frame = av.VideoFrame(*pixels.size, "bgr0")
    frame.planes[0].update(pixels.get_buffer())  # type: ignore[arg-type]  # Any buffer will do, uncopied.
    return frame
