import os
import zlib
from base64 import b64encode
from collections import Counter
from dataclasses import replace
from xml.etree.ElementTree import fromstring

import pytest

from music_machine.display import engraving
from music_machine.display.engraving import as_written, engrave, from_the_notes
from music_machine.display.look import Look
from music_machine.display.whole_score import whole_score_svg
from music_machine.state import arranged_for
from songs.hands import for_piano
from songs.importing import read_song
from songs.score import Segment
from songs.stored import score_from_json, score_to_json
from tests.songs.test_musicxml import document, note
from tests.support.takes import tune

TWO_HANDS = """V:RH
|:!p!"Am"(!3!e/^d/!<(!e/{a}B/ Tc!<)!!1!!5![EA])|1 "^dolce"(3c/B/A/ G- G2:|2 !fermata!A4|]
w: Long a-go a day
V:LH
|:!ped!A,2 E,2!ped-up!|1 E,4 & B,2 C2:|2 !5!A,,4|]"""


def signs(lines):
    groups = (group for line in lines for group in fromstring(line.svg).iterfind(".//{*}g[@class]"))
    return Counter(group.get("class").split()[0] for group in groups if len(group))


def words(lines):
    return [
        "".join(text.itertext()) for line in lines for text in fromstring(line.svg).iterfind(".//{*}text")
    ]


def names(lines):
    return " ".join(head.name for line in lines for head in line.heads)


@pytest.fixture
def xml(tmp_path):
    def read(text):
        (tmp_path / "song.musicxml").write_text(text, encoding="utf-8")
        return read_song(tmp_path / "song.musicxml")

    return read


def test_abc_for_two_hands_has_all_that_its_author_wrote():
    song = for_piano(tune(TWO_HANDS))
    lines = as_written(song, song.whole, 100)
    wanted = {"slur": 1, "hairpin": 1, "dynam": 1, "fing": 4, "trill": 1, "pedal": 2, "tie": 1, "tuplet": 1}
    assert wanted.items() <= signs(lines).items() and signs(lines)["voltaBracket"] == 2
    assert {"Am", "dolce", "Long", "go", "2"} <= set(words(lines))
    assert Counter(head.note for line in lines for head in line.heads) == Counter(song.notes)
    assert names(lines).startswith("E A D♯ E")


def test_the_playhead_goes_back_at_a_repeat_and_over_the_first_ending():
    song = tune("C4|:D4|1 E4:|2 F4|]")
    (line,) = as_written(song, song.whole, 100)
    lefts = [line.span_at(4.0 * index).left for index in range(5)]
    assert [sorted(set(lefts)).index(left) for left in lefts] == [0, 1, 2, 1, 3]
    assert [span.label for span in line.spans] == ["1", "2", "3", "", "4"]
    assert [head.x for head in line.heads] == [span.xs[0] for span in line.spans]


def test_a_bar_that_a_repeat_sign_cuts_in_two_has_both_its_places():
    song = tune("G|C4|D3:|E|F4|]")
    (line,) = as_written(song, song.whole, 100)
    upbeat, _, cut, *_ = line.printed_bars
    assert [span.bar for span in upbeat] == [0, 2] and [span.bar for span in cut] == [2, 4]


def test_some_bars_and_a_section_show_only_their_own():
    song = tune("C4|[K:D]D4|(E2 F2)|G4|")
    for score, bars in ((song, Segment(3, 3)), (song.excerpt(Segment(3, 3), "Part"), Segment(1, 1))):
        lines = as_written(score, bars, 100)
        assert names(lines) == "E F♯" and signs(lines)["slur"] == 1 and signs(lines)["keyAccid"] == 2


def test_a_source_is_shown_only_while_it_has_just_the_notes_to_be_played():
    tune_alone, with_bass = tune("(C D) E F|"), tune("V:1\n(C D) E F|\nV:2\nC,4|")
    for song in (tune_alone, with_bass):
        (line,) = as_written(arranged_for("flute", song), song.whole, 60)
        assert line.top_staff == line.staff_top and signs([line])["staff"] == 1
    moved, thinned = tune("(^C, ^D,) F, ^F,|"), tune("([CE] [DF]) E F|")
    for song in (arranged_for("flute", moved), arranged_for("flute", thinned)):
        assert as_written(song, song.whole, 60) == [] and len(engrave(song, song.whole, 60)[0].heads) == 4


def test_a_pianist_sees_the_singers_staff_and_is_asked_for_none_of_it():
    song = for_piano(tune("%%score S {R|L}\nV:S\nc4|\nw: Ah\nV:R\n[EG]4|\nV:L\nC,4|"))
    (line,) = as_written(song, song.whole, 60)
    assert line.top_staff < line.staff_top < line.staves[1] and "Ah" in words([line])
    assert sorted(head.note.pitch for head in line.heads) == [48, 64, 67] and line.svg.count("letter-") == 3


def test_accidentals_that_a_file_leaves_to_the_reader_are_drawn(xml):
    sharp = note("F", 1, "<type>quarter</type>").replace("<octave>", "<alter>1</alter><octave>")
    song = xml(document(sharp * 2 + note("F", 2, "<type>half</type>")))
    assert signs(as_written(song, song.whole, 60))["accid"] == 2


def test_each_bar_of_a_long_rest_has_a_place(xml):
    rest = '<note><rest measure="yes"/><duration>4</duration></note>'
    style = "<measure-style><multiple-rest>2</multiple-rest></measure-style>"
    song = xml(document(rest, rest, note("C"), attributes=style))
    assert [span.bar for span in as_written(song, song.whole, 60)[0].spans] == [1, 2, 3]


def test_an_authors_words_stay_text_and_their_colours_are_dropped(xml):
    markup = "&lt;script&gt;x&lt;/script&gt; &amp; &lt;/style&gt;"
    direction = (
        f'<direction><direction-type><words color="#fefefe">{markup}</words></direction-type></direction>'
    )
    song = xml(document(direction + note("C", inner=f"<lyric><text>{markup}</text></lyric>")))
    picture = whole_score_svg(replace(song, title="<b>&"), Look(), letter_names=True)
    root = fromstring(picture)
    assert "".join(root.itertext()).count("<script>x</script> & </style>") == 2
    assert root.find(".//{*}script") is None and "fefefe" not in picture.lower()


def test_the_source_is_stored_and_a_song_with_none_or_a_damaged_one_is_engraved_from_its_notes():
    stored = score_to_json(tune('"^dolce"C D E F|'))
    swollen = b64encode(zlib.compress(b" " * 2**25)).decode()
    older = {name: value for name, value in stored.items() if name != "source"}
    damaged = [stored | {"source": stored["source"] | {"packed": packed}} for packed in ("?", swollen)]
    for each in (stored, older, *damaged):
        song = score_from_json(each)
        lines = engrave(song, song.whole, 60)
        assert names(lines) == "C D E F" and any("dolce" in line.svg for line in lines) == (each is stored)


def crash(*_):
    os._exit(1)


def test_a_source_that_crashes_the_engraver_is_engraved_from_its_notes(monkeypatch):
    monkeypatch.setattr(engraving, "as_written", crash)
    song = tune("(C D) E F|")
    assert names(engrave(song, song.whole, 60)) == "C D E F"


@pytest.mark.parametrize(
    ("music", "spelled"),
    [
        ("e _e =e B|c A G F|", "E D♯ E B C A G F"),
        ("e ^d =d c|c B A F|", "E E♭ D C C B A F"),
        ("^D F G ^G|^A c d ^d|", "E♭ F G A♭ B♭ C D E♭"),
    ],
)
def test_notes_with_no_names_are_spelled_by_their_key_and_where_they_lead(music, spelled):
    song = tune(music)
    song = replace(song, notes=tuple(replace(each, spelling=None) for each in song.notes), keys=())
    assert names(from_the_notes(song, song.whole, 60)) == spelled


def test_an_arrangement_has_its_chord_names_and_its_printed_bar_numbers():
    song = arranged_for("flute", tune('|:"Bb"_B,2 C2|"F7"F,4:|'))
    lines = from_the_notes(song, song.whole, 100)
    assert [text.replace("♭", "b") for text in words(lines)] == [chord.text for chord in song.chords]
    assert [span.label for span in lines[0].spans] == ["1", "2", "1, second time", "2"]


@pytest.mark.parametrize("name", ["openscore/4_Wiegenlied.mxl", "musescore/Minuet_in_G_Major_Bach.mxl"])
def test_every_note_of_a_real_score_has_its_place(recordings, name):
    song = for_piano(read_song(recordings / "exports" / name))
    lines = as_written(song, song.whole, 100)
    assert Counter(head.note for line in lines for head in line.heads) == Counter(song.notes)


def test_the_fingers_of_a_chord_with_a_second_stand_in_one_column():
    song = for_piano(tune("V:RH\n!1!!2!!5![CDG]4|\nV:LH\n!5!!4!!2!!1![F,G,B,D]4|"))
    (line,) = as_written(song, song.whole, 100)
    fingers = fromstring(line.svg).findall(".//{*}g[@class='fing']/{*}text")
    fingers.sort(key=lambda text: float(text.get("y")))
    assert "".join("".join(text.itertext()).strip() for text in fingers) == "5211245"
    assert len({text.get("x") for text in fingers[:3]}) == len({text.get("x") for text in fingers[3:]}) == 1


def test_each_hands_letter_names_are_on_its_own_side_and_inside_the_picture():
    song = for_piano(tune("V:RH\n[ce]2 g2|\nV:LH clef=bass\n[C,G,]4|"))
    (line,) = engrave(song, song.whole, 80)
    down_the_page = sorted(line.letters, key=lambda letter: (letter.y, letter.head.x))
    assert [head.name for head, y in down_the_page if y < line.mark_y(0)] == ["E", "C", "G"]
    assert [head.name for head, y in down_the_page if y > line.mark_y(1)] == ["G", "C"]
    top, bottom = line.letters_extent
    assert top < down_the_page[0].y and down_the_page[-1].y < bottom
