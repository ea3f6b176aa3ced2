"""The smallest SoundFont that plays: one program, which is a looped square wave."""

import struct

import numpy as np

_RATE, _PERIOD, _CYCLES = 44_000, 100, 40
_INSTRUMENT, _SAMPLE, _SAMPLE_MODES = 41, 53, 54


def _chunk(name, content):
    return name + struct.pack("<I", len(content)) + content


def _list(kind, **chunks):
    return _chunk(
        b"LIST", kind + b"".join(_chunk(name.encode(), content) for name, content in chunks.items())
    )


def square_wave_font(program):
    wave = np.tile(np.repeat([8000, -8000], _PERIOD // 2), _CYCLES).astype("<i2")
    preset, instrument, sample = (
        struct.Struct("<20s3H3I"),
        struct.Struct("<20sH"),
        struct.Struct("<20s5IBbHH"),
    )
    loop = (_PERIOD, len(wave) - _PERIOD)
    tables = {
        "phdr": preset.pack(b"Square", program, 0, 0, 0, 0, 0) + preset.pack(b"EOP", 0, 0, 1, 0, 0, 0),
        "pbag": struct.pack("<4H", 0, 0, 1, 0),
        "pmod": bytes(10),
        "pgen": struct.pack("<4H", _INSTRUMENT, 0, 0, 0),
        "inst": instrument.pack(b"Square", 0) + instrument.pack(b"EOI", 1),
        "ibag": struct.pack("<4H", 0, 0, 2, 0),
        "imod": bytes(10),
        "igen": struct.pack("<6H", _SAMPLE_MODES, 1, _SAMPLE, 0, 0, 0),
        "shdr": sample.pack(b"A4", 0, len(wave), *loop, _RATE, 69, 0, 0, 1) + sample.pack(b"EOS", *[0] * 9),
    }
    about = _list(b"INFO", ifil=struct.pack("<2H", 2, 1), isng=b"EMU8000\0", INAM=b"Square\0\0")
    sound = _list(b"sdta", smpl=wave.tobytes() + bytes(92))
    return _chunk(b"RIFF", b"sfbk" + about + sound + _list(b"pdta", **tables))
