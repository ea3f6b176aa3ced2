import zipfile
from fractions import Fraction

import pytest

from songs.errors import BadInput
from songs.hands import for_piano
from songs.importing import read_song, read_songs
from songs.melody import melody_of

FORWARD = '<barline location="left"><repeat direction="forward"/></barline>'
BACK = '<barline><repeat direction="backward"/></barline>'
PRINTED_DAL_SEGNO = '<direction><direction-type><segno/></direction-type><sound dalsegno="a"/></direction>'


def note(step, length=4, inner="", octave=4, head=""):
    duration = f"<duration>{length}</duration>" * bool(length)
    return f"<note>{head}<pitch><step>{step}</step><octave>{octave}</octave></pitch>{duration}{inner}</note>"


def words(text):
    return f"<direction><direction-type><words>{text}</words></direction-type></direction>"


def ending(number):
    return "".join(
        f'<barline><ending number="{number}" type="{kind}"/></barline>' for kind in ("start", "stop")
    )


def document(*measures, attributes=""):
    first = f"<attributes><divisions>1</divisions>{attributes}</attributes>"
    body = "".join(
        f'<measure number="{n}">{first * (n == 1)}{m}</measure>' for n, m in enumerate(measures, 1)
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<score-partwise>\n'
        "<work><work-title>Für</work-title></work>\n"
        f'<part id="P1">{body}</part></score-partwise>'
    )


@pytest.fixture
def read(tmp_path):
    def read_it(data, name="song.musicxml"):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return read_song(tmp_path / name)

    return read_it


@pytest.mark.parametrize(
    ("signs", "order"),
    [
        (["", FORWARD, BACK, ""], "CDEDEF"),
        (["", ending(1) + BACK, ending(2), ""], "CDCEF"),
        (["", ending("1, 2") + BACK, ending(3), ""], "CDCDCEF"),
        ([BACK.replace("/>", ' times="3"/>'), "", "", ""], "CCCDEF"),
        ([BACK, words("Fine"), "", words("D.C. al Fine")], "CCDEFCD"),
        (["", '<sound segno="a" tocoda="b"/>', '<sound dalsegno="a"/>', '<sound coda="b"/>'], "CDEDF"),
        (["", ending(1) + BACK, ending(2) + words("Fine"), words("D.C.")], "CDCEFCE"),
        ([FORWARD, "", "", ""], "CDEF"),
        (["", "", '<sound forward-repeat="yes"/>', BACK], "CDEFEF"),
        ([BACK.replace("/>", ' after-jump="yes"/>'), words("Fine"), "", words("D.C.")], "CCDEFCCD"),
        (["", '<sound segno="a"/>', words("Fine"), PRINTED_DAL_SEGNO], "CDEFDE"),
    ],
)
def test_repeats_endings_and_jumps(read, signs, order):
    score = read(document(*(sign + note(step) for step, sign in zip("CDEF", signs, strict=True))))
    assert "".join({60: "C", 62: "D", 64: "E", 65: "F"}[n.pitch] for n in score.notes) == order
    assert [bar.printed for bar in score.bars] == [str("CDEF".index(step) + 1) for step in order]


def test_a_pickup_ties_graces_chords_and_a_transposing_part(read):
    score = read(
        document(
            note("G", 1).replace("<note>", '<note id="mine">'),
            note("D", 0, head="<grace/>")
            + note("C", 4, '<tie type="start"/>')
            + note("E", 4, head="<chord/>"),
            note("C", 2, '<tie type="stop"/><lyric><text>la</text></lyric>')
            + "<note><rest/><duration>2</duration></note>",
            attributes="<key><fifths>2</fifths></key><transpose><chromatic>-2</chromatic></transpose>",
        )
    )
    assert [(n.pitch, n.start_quarters, n.length_quarters) for n in score.notes] == [
        *((65, 0, 1), (60, 1, 0), (58, 1, 6), (62, 1, 4))
    ]
    assert (score.notes[0].id, score.whole.first_bar, score.keys[0].fifths) == ("mine", 0, 0)
    assert [n.pitch for n in melody_of(score).notes] == [65, 62]


def test_tuplets_are_exact_and_the_tempo_may_be_a_word(read):
    score = read(
        document(words("Adagio") + note("C", 1) * 3 + note("D", 9)).replace("<divisions>1", "<divisions>3")
    )
    assert score.notes[1].start_quarters == Fraction(1, 3)
    assert (score.tempo_marking, score.tempos[0].quarters_per_minute) == ("Adagio", 66)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        lambda text: f"\n {text.replace('UTF-8', 'UTF-16')}\n\n".encode(),
    ],
)
def test_a_file_as_people_save_it(read, save):
    assert read(save(document(note("C"))), "song.XML") == read(document(note("C")))


def zipped(tmp_path, members):
    with zipfile.ZipFile(tmp_path / "z", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return (tmp_path / "z").read_bytes()


@pytest.mark.parametrize(("listed", "title"), [(" üü.xml ", "Für"), ("gone.xml", "Part")])
def test_only_the_first_root_file_is_the_score_and_its_name_is_utf_8(read, tmp_path, listed, title):
    roots = f'<rootfile full-path="{listed}"/><rootfile full-path="print.pdf" media-type="application/pdf"/>'
    members = {
        "META-INF/container.xml": f"<container><rootfiles>{roots}</rootfiles></container>",
        "part.xml": document(note("C")).replace("Für", "Part"),
        "print.pdf": "%PDF",
        "####.xml": document(note("C")),
    }
    assert read(zipped(tmp_path, members).replace(b"####.xml", "üü.xml".encode()), "song.mxl").title == title


def test_archives(read, tmp_path):
    container = '<container><rootfiles><rootfile full-path="b/real.xml"/></rootfiles></container>'
    good = zipped(
        tmp_path,
        {"a.xml": "<other/>", "META-INF/container.xml": container, "b/real.xml": document(note("C"))},
    )
    assert read(good, "song.MXL").title == "Für"
    for data, complaint in (
        (good[:-30], "damaged or cut short"),
        (zipped(tmp_path, {"a.txt": "x"}), "holds no MusicXML"),
        (zipped(tmp_path, {"a.xml": " " * 17 * 2**20}), "unpacks to over"),
    ):
        with pytest.raises(BadInput, match=complaint):
            read(data, "song.mxl")


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        ("", "empty"),
        (document(note("C"))[:-30], "damaged or cut short"),
        (b"MThd\0\0\0\6", "not a text file"),
        ("X:1\nK:C\nCDE", "not MusicXML"),
        ("<html/>", "not a MusicXML score"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities"),
        ("<a>" * 700_000, "limit of 600,000"),
        ("<score-partwise>" + "<a>" * 200_000 + "</a>" * 200_000 + "</score-partwise>", "no notes"),
        (document(note("C") + BACK.replace("/>", ' times="999999999"/>')), "over the limit"),
        (document(note("C", 999_999_999)), "over the limit"),
        (document(note("C", "1e999")), "bar 1: .* not a usable number"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_refusals(read, data, complaint):
    with pytest.raises(BadInput, match=complaint):
        read(data)


@pytest.mark.parametrize(
    "suite", ["musicxml-suite", "midi-suite", "nottingham/ABC_cleaned", "nottingham/ABC_original"]
)
def test_every_valid_file_loads_or_has_no_notes(recordings, suite):
    results = list(read_songs(recordings / suite))
    refused = [
        str(result) for result in results if isinstance(result, BadInput) and "no notes" not in str(result)
    ]
    assert len(results) >= 48 and all("empty-file" in text or "not-a-midi" in text for text in refused), (
        refused
    )
    assert all(for_piano(result).notes for result in results[:100] if not isinstance(result, BadInput))


@pytest.mark.parametrize("name", ["f4", "f5", "f9", "f2-xx-xx"])
def test_a_bad_midi_event_is_passed_over_with_a_warning(recordings, name):
    score = read_song(recordings / f"midi-suite/test-illegal-message-{name}.mid")
    assert [n.pitch for n in score.notes] == [
        60,
        62,
        64,
        65,
        67,
        69,
        71,
        72,
    ] and "passed over" in score.warnings[0]


@pytest.mark.parametrize(
    ("direction", "start"),
    [
        ('<offset>2</offset><sound tempo="60"/>', 8),
        ('<offset sound="yes">2</offset><sound tempo="60"/>', 10),
        ('<offset sound="yes">2</offset><sound tempo="60"><offset>1</offset></sound>', 9),
    ],
)
def test_an_offset_moves_a_tempo_only_where_it_is_meant_to_sound(read, direction, start):
    score = read(document(note("C"), note("D"), f"<direction>{direction}</direction>" + note("E")))
    assert score.tempos[-1].start_quarters == start


def test_a_sign_that_repeats_bars_plays_them(read):
    def sign(kind, bars=""):
        style = f'<measure-style><measure-repeat type="{kind}">{bars}</measure-repeat></measure-style>'
        return f"<attributes>{style}</attributes>"

    rest = "<note><rest/><duration>4</duration></note>"
    text = document(note("C"), note("D"), sign("start", 2) + rest, rest, rest, sign("stop") + rest, note("E"))
    assert [(n.start_quarters // 4, n.pitch) for n in read(text).notes] == [
        *enumerate([60, 62, 60, 62, 60]),
        (6, 64),
    ]
