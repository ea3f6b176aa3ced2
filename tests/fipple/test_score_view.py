import re
import threading
from dataclasses import replace
from importlib.resources import files
from xml.etree.ElementTree import parse

import pygame
import pytest

from fipple import marks
from fipple.export.marked_score import SHADE
from fipple.settings import environment
from fipple.settings.look import read_look
from fipple.stage import sheet, theme
from fipple.stage.painter import Painter
from fipple.stage.performance import Performance
from fipple.stage.score_view import ScoreView
from music_machine.display import look
from music_machine.display.engraving import engrave
from music_machine.display.lines import MARK_SIZE
from music_machine.display.look import Look
from music_machine.display.whole_score import NUMBER_COLOUR
from music_machine.events import StateChanged
from songs.score import Segment
from tests.music_machine.test_as_written import TWO_HANDS
from tests.support.command import fipple
from tests.support.desktop import Desktop
from tests.support.studio import wait_for
from tests.support.takes import state_of, tune

NOTE_COLOURS = (*look.COLOUR_OF_LETTER.values(), *look.COLOUR_OF_HAND)


@pytest.fixture
def desktop(library, tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    return Desktop(library, tmp_path)


def contrast(*colours):
    """As WCAG 2 defines it."""

    def luminance(colour):
        shares = [part / 255 for part in pygame.Color(colour)[:3]]
        red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


def test_marks_stand_clear_of_chord_names(library):
    song = library.find("salley gardens")
    lines = engrave(song, Segment(1, 8), 85)
    assert all("harm" in line.svg and line.mark_y(0) + MARK_SIZE / 2 <= 0 for line in lines) and lines


def test_every_colour_of_the_score_can_be_read_on_its_paper():
    for paper in (theme.PAPER, theme.SELECTED, SHADE, "white"):
        for colour in (*NOTE_COLOURS, NUMBER_COLOUR, theme.FAINT_INK, marks.MISTAKE_COLOUR):
            assert contrast(colour, paper) >= 4.5, (colour, paper)
        for sign in (theme.POINTER, re.search("#[0-9a-f]{6}", marks.RIGHT)[0]):
            assert contrast(sign, paper) >= 3, (sign, paper)
    assert min(contrast(colour, theme.TEXT) for colour in NOTE_COLOURS) >= 4.5


def test_the_studios_colours_can_be_read_on_its_papers():
    styles = [
        files("fipple.studio").joinpath(f"pages/{name}.css").read_text("utf-8")
        for name in ("studio", "practice")
    ]
    named = dict(re.findall(r"--([\w-]+): (#[0-9a-f]{6})", styles[0])) | {"paper": "white"}
    for ink in ("ink", "quiet", "blue", "green", "red"):
        for paper in ("paper", "ground", "pale-blue", "pale-gold", "pale-green", "pale-red"):
            assert contrast(named[ink], named[paper]) >= 4.5, (ink, paper)
    signs = re.findall(r"\.(?:fits|doubt|pointer|stars) \{[^}]*?(#[0-9a-f]{6})", styles[1])
    assert len(signs) == 4 and min(contrast(sign, "white") for sign in signs) >= 3


def test_every_word_on_the_stage_can_be_read_on_what_is_under_it(desktop, monkeypatch):
    draw, ratios = Painter.text, {}

    def measured(painter, text, at, size, colour=theme.TEXT, anchor="midleft", bold=False):
        area = pygame.FRect((0, 0), painter.lettering(text, size, colour, bold).size)
        setattr(area, anchor, at)
        if text.strip() and colour != theme.DISABLED and painter.surface.get_clip().collidepoint(area.center):
            ratios[text, tuple(colour)] = contrast(colour, painter.surface.get_at(area.center))
        return draw(painter, text, at, size, colour, anchor, bold)

    monkeypatch.setattr(Painter, "text", measured)
    desktop.click("Start", "View", "Songs", "Exercises", "Settings", "Settings")
    desktop.load(tune("C D E F|G A B c|"), "recorder")
    desktop.load(tune(TWO_HANDS), "piano")
    desktop.click("Letter names", "Colour by hand")
    assert len(ratios) > 100 and {key: ratio for key, ratio in ratios.items() if ratio < 4.5} == {}


def test_the_look_can_be_changed_down_to_plain_black_and_is_remembered(desktop):
    def coloured():
        return sum(map(desktop.pixels_of, NOTE_COLOURS))

    # Short enough to stay wholly in view at any size.
    desktop.load(tune("C D E F|G A B c|"))
    desktop.click("View")
    with_letters = coloured()
    desktop.click("Letter names")
    without_letters = coloured()
    desktop.click("Larger", "Larger")
    assert 0 < without_letters < with_letters and coloured() > 1.8 * without_letters
    desktop.click("Plain black")
    assert coloured() == 0 and desktop.pixels_of("black") > 1000
    assert read_look() == Look("black", letter_names=False, size=1.5)
    (environment.home() / "look.json").write_text(
        '{"version": 1, "colours": [], "letter_names": 0, "size": 1}'
    )
    assert read_look() == Look()


def test_a_drag_takes_the_shortest_way_through_a_repeat(desktop):
    desktop.load(tune("C4|:D4|E4|F4:|G4|A4|"))
    rows = desktop.stage._score._rows.values()
    places = [row.area_of(times[0]).center for row in rows for times in row.line.printed_bars]
    for first, last, chosen in ((1, 2, (2, 3)), (3, 4, (7, 8)), (2, 0, (1, 3)), (0, 5, (1, 9))):
        desktop.drag(places[first], places[last])
        assert desktop.machine.state.segment == Segment(*chosen)


def test_a_live_frame_does_not_wait_for_the_engraving(desktop, monkeypatch):
    may_finish, engrave = threading.Event(), sheet.engrave
    monkeypatch.setattr(sheet, "engrave", lambda *given: may_finish.wait() and engrave(*given))
    view, performance = ScoreView(None), Performance(state_of(tune("C D E F|")))

    def is_on_screen():
        painter = Painter(pygame.display.get_surface(), (0, 0), live=True)
        view.draw(painter, pygame.FRect(0, 0, 880, 450), performance, 0)
        return view.is_on_screen

    assert not is_on_screen()
    may_finish.set()
    wait_for(is_on_screen)


def test_the_whole_score_is_written_as_svg(tmp_path):
    (song := tmp_path / "song.abc").write_text(f"X:1\nT:A & <B>\nL:1/4\nK:C\n{TWO_HANDS}\n")
    assert fipple("songs", "show", song, "--svg", tmp_path / "song.svg").returncode == 0
    root = parse(tmp_path / "song.svg").getroot()
    assert root.findtext("{*}title") == "A & <B>"
    assert [len(root.findall(f".//{{*}}g[@class='{sign}']")) for sign in ("measure", "slur", "fing")] == [
        3,
        1,
        4,
    ]


def test_the_passage_is_laid_out_again_only_when_it_changes():
    performance = Performance(state := state_of(tune("C D E F|")))
    first = performance.passage
    performance.take_in(StateChanged(0.0, replace(state, score_hidden=True)))
    assert performance.passage is first
    performance.take_in(StateChanged(0.0, replace(state, tempo_multiplier=0.5)))
    assert performance.passage.length_s == 2 * first.length_s
