"""The smallest SoundFont that plays: one program, which is a looped square wave."""

import io
import struct

import numpy as np
import soundfile

_RATE, _PERIOD = 44_000, 100
_MONO, _COMPRESSED = 1, 0x10
_INSTRUMENT, _SAMPLE, _SAMPLE_MODES = 41, 53, 54


def _chunk(name, content):
    return name + struct.pack("<I", len(content)) + content


def _list(kind, **chunks):
    return _chunk(
        b"LIST", kind + b"".join(_chunk(name.encode(), content) for name, content in chunks.items())
    )


def _settings(*zones):
    return b"".join(struct.pack("<Hh", *each) for zone in (*zones, {0: 0}) for each in zone.items())


def _bags(*zones):
    return b"".join(struct.pack("<2H", first, 0) for first in np.cumsum([0, *map(len, zones)]))


def square_wave_font(program, root=(69, 0), zone=(), all_zones=(), of_preset=(), cycles=38, packed=False):
    """The wave is at 440 Hz, whatever key and cents `root` claims. `cycles` of it are looped."""
    wave = np.tile(np.repeat([8000, -8000], _PERIOD // 2), cycles + 2).astype("<i2")
    loop, data, end = (_PERIOD, len(wave) - _PERIOD), wave.tobytes(), len(wave)
    if packed:
        soundfile.write(file := io.BytesIO(), wave, _RATE, format="OGG")
        data, end = file.getvalue(), len(file.getvalue())
    preset, instrument, sample = (
        struct.Struct("<20s3H3I"),
        struct.Struct("<20sH"),
        struct.Struct("<20s5IBbHH"),
    )
    outer = dict(of_preset) | {_INSTRUMENT: 0}
    inner = [*filter(None, [dict(all_zones)]), dict(zone) | {_SAMPLE_MODES: 1, _SAMPLE: 0}]
    tables = {
        "phdr": preset.pack(b"Square", program, 0, 0, 0, 0, 0) + preset.pack(b"EOP", 0, 0, 1, 0, 0, 0),
        "pbag": _bags(outer),
        "pmod": bytes(10),
        "pgen": _settings(outer),
        "inst": instrument.pack(b"Square", 0) + instrument.pack(b"EOI", len(inner)),
        "ibag": _bags(*inner),
        "imod": bytes(10),
        "igen": _settings(*inner),
        "shdr": sample.pack(b"A4", 0, end, *loop, _RATE, *root, 0, _MONO | _COMPRESSED * packed)
        + sample.pack(b"EOS", *[0] * 9),
    }
    about = _list(b"INFO", ifil=struct.pack("<2H", 2, 1), isng=b"EMU8000\0", INAM=b"Square\0\0")
    sound = _list(b"sdta", smpl=data + bytes(92))
    return _chunk(b"RIFF", b"sfbk" + about + sound + _list(b"pdta", **tables))
