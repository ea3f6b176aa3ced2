import io
from fractions import Fraction as F

import pygame
import pytest

from music_machine.display.engraving import engrave
from songs.notation.mei import colour_of
from songs.notation.rhythm import symbols_of
from tests.support.takes import tune
from tests.support.tunes import first_tunes


@pytest.mark.slow
def test_every_built_in_note_is_drawn_on_its_line_in_its_colour():
    for song in (entry.load() for entry in first_tunes()):
        lines = engrave(song, song.whole, 80)
        assert [note for line in lines for note, _ in line.heads] == list(song.notes)
        for line in lines:
            picture = pygame.image.load(io.BytesIO(line.png(16)))
            for note, x in line.heads:
                y = line.staff_top + line.depth_of(note.pitch, 0)
                head = picture.subsurface(pygame.Rect(16 * x - 9, 16 * y - 6, 18, 12))
                coloured = pygame.mask.from_threshold(head, colour_of(note.pitch), (8, 8, 8, 255)).count()
                assert coloured > 25, (song.title, note)
                assert line.x_at(float(note.start_quarters)) == pytest.approx(x)


@pytest.mark.parametrize(
    ("music", "meter", "values"),
    [
        ("C3/2 D/ E2", "4/4", [F(3, 2), F(1, 2), 2]),
        ("C/ D E/ z2", "4/4", [F(1, 2), 1, F(1, 2), 2]),
        ("C3/2 D E3/2", "4/4", [F(3, 2), F(1, 2), F(1, 2), F(3, 2)]),
        ("C z3", "4/4", [1, 1, 2]),
        ("C2 D", "6/8", [F(3, 2), F(1, 2), 1]),
        ("(3C/D/E/ F", "2/4", [F(1, 2)] * 3 + [1]),
    ],
)
def test_note_values_show_the_beat(music, meter, values):
    song = tune(music, meter)
    assert [symbol.value for symbol in symbols_of(song.notes, song.bars[0])] == values


@pytest.mark.parametrize(
    "music", ["(5C/D/E/F/G/ (7CDEFGAB", "C/16D/32E/64 F9|z4|G", "[M:1/64]C/16|[M:7/2]D14|^F _B"]
)
def test_odd_rhythms_are_still_engraved(music):
    song = tune(music)
    assert [bar for line in engrave(song, song.whole, 60) for bar in line.bars] == [
        bar.number for bar in song.bars
    ]
