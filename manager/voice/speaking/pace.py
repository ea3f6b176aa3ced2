"""Speech made slower or faster at the same pitch.

It is done to the sound, since the voices' own rates are not to scale, and some servers ignore theirs.
"""

from fractions import Fraction

import numpy as np

from music_machine.audio.voices import Samples
from songs.packages import has


def at_speed(samples: Samples, rate: int, speed: float) -> Samples:
    if speed == 1 or not len(samples) or not has("av"):
        return samples
    import av

    graph = av.filter.Graph()
    source = graph.add_abuffer(format="flt", sample_rate=rate, layout="mono", time_base=Fraction(1, rate))
    graph.link_nodes(source, graph.add("atempo", str(speed)), graph.add("abuffersink")).configure()
    # The filter would swallow the end of the last word.
    padded = np.pad(np.asarray(samples, np.float32), (0, rate // 5))
    frame = av.AudioFrame.from_ndarray(padded[None], format="flt", layout="mono")
    frame.sample_rate, frame.pts = rate, 0
    graph.push(frame)
    graph.push(None)
    blocks: list[Samples] = []
    while True:
        try:
            block = graph.pull()
        except av.EOFError:
            return np.concatenate(blocks)[: round(len(samples) / speed)]
        assert isinstance(block, av.AudioFrame)
        blocks.append(np.asarray(block.to_ndarray()[0], np.float32))
