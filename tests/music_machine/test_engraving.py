import io
from collections import Counter
from dataclasses import replace
from fractions import Fraction as F
from xml.etree.ElementTree import fromstring

import pygame
import pytest

from music_machine.display.engraving import as_written, engrave, from_the_notes, png_of
from music_machine.display.look import COLOUR_OF_LETTER, Look
from music_machine.display.whole_score import labelled
from songs.arrange import arrange_for_flute
from songs.hands import for_piano
from songs.notation.mei import page_from_the_notes
from songs.notation.rhythm import symbols_of
from songs.winds import WINDS
from tests.music_machine.test_as_written import signs
from tests.support.takes import tune


@pytest.mark.slow
def test_every_built_in_song_is_shown_as_written_with_a_place_for_each_note(library):
    for song in (for_piano(entry.load()) for entry in library.entries):
        heads = [head for line in as_written(song, song.whole, 80) for head in line.heads]
        assert Counter(head.note for head in heads) == Counter(song.notes), song.title


@pytest.mark.parametrize("has_source", [True, False])
def test_each_note_is_drawn_on_its_line_in_its_colour(has_source):
    song = tune("C D E F|G A B c|^F _B g2|")
    song = song if has_source else replace(song, source=None)
    (line,) = engrave(song, song.whole, 80)
    assert [head.note for head in line.heads] == list(song.notes)
    picture = pygame.image.load(io.BytesIO(png_of(line, 16, "letters")))
    for note, x, y, name, step in line.heads:
        assert y == pytest.approx(line.staff_top + 5 - step / 2, abs=0.01)
        head = picture.subsurface(pygame.Rect(16 * x - 9, 16 * y - 6, 18, 12))
        assert pygame.mask.from_threshold(head, COLOUR_OF_LETTER[name[0]], (8, 8, 8, 255)).count() > 25, note
        quarters = float(note.start_quarters)
        assert line.span_at(quarters).x_at(quarters) == pytest.approx(x)


def test_marks_stand_clear_of_chord_names():
    song = tune('"C"C D E F|"G7"G A B c|')
    (line,) = engrave(song, song.whole, 80)
    # A chord name reaches the picture's top edge, and a mark is 0.9 staff spaces in radius.
    assert line.staff_top > 3 and line.mark_y(0) + 0.9 < 0


@pytest.mark.parametrize(
    ("music", "meter", "values"),
    [
        ("C3/2 D/ E2", "4/4", [F(3, 2), F(1, 2), 2]),
        ("C/ D E/ z2", "4/4", [F(1, 2), 1, F(1, 2), 2]),
        ("C3/2 D E3/2", "4/4", [F(3, 2), F(1, 2), F(1, 2), F(3, 2)]),
        ("C z3", "4/4", [1, 1, 2]),
        ("C2 D", "6/8", [F(3, 2), F(1, 2), 1]),
        ("(3C/D/E/ F", "2/4", [F(1, 2)] * 3 + [1]),
        ("(3C/D/E/ F/ G/ (3C/D/E/", "6/8", [F(1, 2)] * 8),
        ("(3C/4D/4E/4 F G3/2", "6/8", [F(1, 4)] * 3 + [1, F(3, 2)]),
        ("(3CDE F2", "4/4", [1, 1, 1, 2]),
        ("(3C2D2E2", "4/4", [2, 2, 2]),
        ("C/ (3D/4E/4F/4 G", "2/4", [F(1, 2), *[F(1, 4)] * 3, 1]),
    ],
)
def test_note_values_show_the_beat(music, meter, values):
    song = tune(music, meter)
    assert [symbol.value for symbol in symbols_of(song.notes, song.bars[0])] == values


@pytest.mark.parametrize(
    "music", ["(5C/D/E/F/G/ (7CDEFGAB", "C/16D/32E/64 F9|z4|G", "[M:1/64]C/16|[M:7/2]D14|^F _B"]
)
def test_odd_rhythms_are_still_engraved(music):
    for song in (tune(music), replace(tune(music), source=None)):
        bars = [span.bar for line in engrave(song, song.whole, 60) for span in line.spans]
        assert [*dict.fromkeys(bars)] == [bar.number for bar in song.bars]


def test_a_moved_arrangement_has_its_key_signature_and_its_marks():
    song = tune(
        "[K:Eb]!p!(EF)(GA)|!<(!.B !>!c !tenuto!B!<)!G|!f!(TF2 E)!breath!F|!sfz!PG !turn!A HG Hz|(E4-|E2 D2)|"
    )
    arranged = arrange_for_flute(replace(song, notes=song.notes[:-1]), WINDS["whistle"]).score
    drawn = signs(from_the_notes(arranged, arranged.whole, 120))
    wanted = {"keyAccid": 2, "accid": 0, "slur": 3, "dynam": 3, "hairpin": 1, "artic": 3, "fermata": 2}
    wanted |= {"trill": 1, "mordent": 1, "turn": 1, "breath": 1}
    assert {name: drawn[name] for name in wanted} == wanted


def test_a_label_with_words_stands_above_all_of_the_music():
    song = tune("|:c' b a g|c4:|")
    (line,) = from_the_notes(song, song.whole, 80)
    svg, *_ = labelled(line, Look(), letter_names=False)
    ys = {text.text: float(text.get("y")) for text in fromstring(f"<g>{svg}</g>").iterfind("g/g/text")}
    assert ys["1, second time"] < min(head.y for head in line.heads) - 0.5 < ys["2"] < line.top_staff


@pytest.mark.parametrize("draw", [as_written, from_the_notes])
@pytest.mark.parametrize(("meter", "music"), [("2/4", "CD"), ("3/4", "CDE"), ("5/4", "CDEFG")])
def test_a_bar_of_rest_has_a_whole_rest_and_room_for_it(draw, meter, music):
    song = tune(f"{music}|Z2|{music}|", meter)
    (line,) = draw(song, song.whole, 200)
    assert (signs([line])["mRest"], signs([line])["rest"]) == (2, 0)
    assert min(span.right - span.left for span in line.spans) > 5


def test_an_arrangement_shows_its_grace_notes_in_its_own_key():
    song = arrange_for_flute(tune("[K:D]{E}D F/{AG}F/ A d|D4|")).score
    page = fromstring(page_from_the_notes(song, song.whole).text)
    assert [note.get("pname") for note in page.iterfind(".//{*}note[@grace]")] == ["d", "g", "f"]
    (line,) = from_the_notes(song, song.whole, 80)
    assert [head.note for head in line.heads] == list(song.notes)
