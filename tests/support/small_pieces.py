"""Short pieces, and recordings of them that leave something out."""

from music_machine.judging.passage import Passage
from songs.hands import for_piano
from songs.importing import read_song
from tests.support.takes import Blown, clean, write_midi

_PIECES = {
    "duo": (
        "Duo",
        "V:1\nc d e f|g2 e2|a g f e|d2 G2|e f g a|b2 g2|f d B d|c4|\n"
        "V:2 clef=bass\nC,2 G,2|E,2 C,2|F,2 A,2|G,2 B,,2|C,2 E,2|D,2 G,2|G,,2 F,2|C,4|",
    ),
    "gavotte": ("Gavotte", "C D E F|G A G E|F E D E|C4|"),
    "other_gavotte": ("Gavotte", "c B A G|E G D2|G F A B|c4|"),
}


def piece_file(folder, name, tempo=100):
    title, music = _PIECES[name]
    (file := folder / f"{name}-{tempo}.abc").write_text(
        f"X:1\nT:{title}\nM:4/4\nL:1/4\nQ:1/4={tempo}\nK:C\n{music}\n"
    )
    return file


def recording_of(file, path, hands="both", without=(), semitones=0, delay_s=0.0):
    """Bars that are left out leave no gap."""
    score = for_piano(read_song(file))
    passage = Passage(score, score.whole, 1.0, hands)
    bar_s = passage.length_s / len(score.bars)
    take = []
    for blown, note in zip(clean(passage), passage.notes, strict=True):
        if note.bar not in without:
            later_s = delay_s - bar_s * sum(bar < note.bar for bar in without)
            take.append(Blown(blown.pitch + semitones, blown.onset_s + later_s, blown.end_s + later_s))
    return write_midi(path, take)
