import os
import subprocess

import pygame
import pytest

from fipple import marks
from fipple.stage import theme
from fipple.stage.painter import Painter
from manager.functions.calls import LoadSong
from manager.journal_lines import HeardLine
from music_machine.commands import AdjustComfort, OpenSong, PointAt
from music_machine.display.engraving import engrave
from music_machine.display.look import colour_of
from music_machine.haptics.gloves import Guide
from music_machine.live.wire import ResumeGloves
from music_machine.rig.state import RigState
from songs.score import Segment
from tests.support.command import FIPPLE, read_journal, replays_exactly
from tests.support.desktop import Desktop
from tests.support.studio import running, virtual_screen, wait_for
from tests.support.takes import tune


@pytest.fixture
def desktop(library, tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    return Desktop(library, tmp_path)


def test_the_song_picker_filters_by_instrument_grade_and_occasion(desktop, library):
    def shown():
        return {target.name for target in desktop.stage.painter.targets} & {e.title for e in library.entries}

    desktop.click("Songs", "Christmas", "Grade 1")
    assert shown() == {"Jingle Bells (piano)"}
    desktop.click("Grade 1", "Tunes")
    assert "Silent Night" in shown() and shown().isdisjoint({"Silent Night (piano)", "Hot Cross Buns"})


def test_a_double_click_does_not_reach_what_its_first_half_brings_up(desktop):
    def click_twice(name):
        place = desktop.area(name).center
        for clicks in (1, 2):
            desktop.stage.handle(pygame.Event(pygame.MOUSEBUTTONDOWN, pos=place, button=1, clicks=clicks))
            desktop.workshop.catch_up()
            desktop.stage.draw()

    click_twice("tempo down")
    assert desktop.machine.state.tempo_multiplier < 0.95
    click_twice("Start")
    assert desktop.machine.state.activity == "practice" and desktop.area("Stop")


def test_every_setting_has_a_control(desktop):
    desktop.click(
        "Songs",
        "London Bridge",
        "tempo down",
        "first bar up",
        "last bar down",
        "Hint",
        "My notes",
        "Hide score",
    )
    desktop.click("Settings", "Wait for me", "Wrong notes", "Sustained", "strength up", "tolerance up", "R3")
    desktop.click("mute metronome", "flute volume")
    state = desktop.machine.state
    assert (state.song.title, state.tempo_multiplier, state.segment) == ("London Bridge", 0.95, Segment(2, 7))
    assert (state.overlay, state.score_hidden, state.mode) == (False, True, "custom")
    assert state.haptics.model_dump() == {
        "timing": "free",
        "guide": ("every_note", "wrong_notes"),
        "hold": "sustained",
        "strength": 0.7,
        "tolerance_s": 0.3,
        "fingers": (0, 1, 2, 3, 4),
    }
    assert state.levels["metronome"].muted and state.levels["flute"].volume == 0.5


def test_the_accompaniment_is_chosen_where_a_song_has_chord_names(desktop):
    desktop.machine.perform(OpenSong(tune('"G" G A B G |')))
    desktop.click("Settings", "accompaniment up", "accompaniment up")
    assert desktop.machine.state.accompaniment == "chords"


def test_dragging_across_bars_selects_and_highlights_them(desktop):
    score, before = desktop.area("score"), desktop.pixels_of(theme.SELECTED)
    desktop.drag((score.left + 200, score.top + 100), (score.centerx + 20, score.top + 100))
    assert desktop.machine.state.segment == Segment(1, 2)
    assert desktop.pixels_of(theme.SELECTED) == pytest.approx(before / 2, rel=0.1)


def test_marks_overlay_and_the_hidden_score(desktop):
    played = pygame.Color(colour_of(62)).lerp(theme.PAPER, 0.72)
    assert desktop.pixels_of(marks.MISTAKE_COLOUR) == 0
    desktop.click("Start", "last bar down", "tempo down")
    assert desktop.pixels_of(marks.MISTAKE_COLOUR) > 3000 and desktop.pixels_of(played) > 500
    desktop.click("My notes")
    assert desktop.largest_patch_of(played) < 5 and desktop.pixels_of(colour_of(67)) > 500
    desktop.click("Hide score")
    assert desktop.pixels_of(colour_of(67)) == 0


def test_the_piano_has_its_controls_a_grand_staff_and_a_keyboard(desktop, library):
    library.borrow(tune("V:1\n[EG] [Fc] e2|\nV:2\nC,2 G,,2|"))
    desktop.click("Settings", "Piano", "keys down", "keys down", "Settings")
    desktop.workshop.inbox.do_by_hand(LoadSong(song_title="Test"))
    desktop.workshop.settle()
    desktop.stage.draw()
    desktop.click("Left", "Wait for me")
    state = desktop.machine.state
    assert (state.instrument, state.keyboard, state.hands, state.mode) == (
        "piano",
        (36, 96),
        "left",
        "free_adaptive",
    )
    assert [note.pitch for note in desktop.stage.performance.expected_chord(0)] == [48]
    (line,) = engrave(state.song, state.segment, 60)
    assert [glyph in line.svg for glyph in ("#E050", "#E062")] == [True, True], "a treble and a bass clef"
    assert line.svg.count('class="notehead"') == 7


def test_marks_differ_in_shape(desktop):
    def shape(svg):
        surface = pygame.Surface((1280, 800))
        Painter(surface, (0, 0)).icon(svg, (12, 12), 24)
        return pygame.image.tobytes(pygame.transform.grayscale(surface.subsurface(0, 0, 24, 24)), "RGB")

    assert len(set(map(shape, marks.SHAPES.values()))) == 9


@pytest.mark.parametrize("size", [(300, 200), (320, 900), (2560, 400), (1920, 1080)])
def test_the_controls_stay_inside_a_window_of_any_size(desktop, size):
    pygame.display.set_mode(size)
    desktop.stage.draw()
    painter = desktop.stage.painter
    assert all(painter.area.contains(target.area) for target in painter.targets)


def test_a_newcomer_is_taught_a_tune_in_a_real_window(tmp_path, need):
    need("Xvfb", "xdotool")
    journal = tmp_path / "journal.jsonl"
    with virtual_screen() as screen, running([*FIPPLE, "--journal", journal], env=os.environ | screen):

        def xdotool(*arguments):
            return subprocess.check_output(["xdotool", *arguments], env=os.environ | screen, text=True)

        def practices(count):
            wait_for(lambda: len(read_journal(journal, "practice_started")) == count)
            xdotool("sleep", "1")

        wait_for(lambda: read_journal(journal, "speech"))
        window = xdotool("mousemove", "800", "500", "getmouselocation").rpartition("window:")[2].strip()
        xdotool("windowfocus", window, "sleep", "1")
        xdotool("type", "wait for me, bar 1, start")
        xdotool("key", "Return")
        practices(1)
        for keys in ("7", "s+space", "5"):
            xdotool("keydown", keys, "sleep", "0.4", "keyup", keys)
        wait_for(lambda: "All 3 notes were right" in read_journal(journal, "speech")[-1]["text"])
        xdotool("sleep", "2", "type", "force mode and start")
        xdotool("key", "Return")
        practices(2)
        wait_for(lambda: read_journal(journal, "guide"))
        xdotool("key", "Escape")
        assert not wait_for(lambda: read_journal(journal, "practice_ended")[1:])[0]["completed"]
        assert read_journal(journal, "guide")[-1]["direction"] == "release"
    assert replays_exactly(journal)


def test_held_gloves_are_armed_by_a_click_but_not_by_a_key_that_is_stuck(desktop):
    desktop.machine.rig = RigState("held")
    desktop.stage.handle(pygame.Event(pygame.KEYDOWN, key=pygame.K_F2, scancode=pygame.KSCAN_F2, mod=0))
    desktop.stage.draw()
    assert ResumeGloves() not in desktop.sent
    desktop.click("Gloves held · F2 arms")
    assert desktop.sent[-1] == ResumeGloves()


def test_a_real_instrument_and_a_partner_are_chosen_in_the_settings(desktop):
    desktop.click("Settings", "Alto", "German fingering", "Duet")
    state = desktop.machine.state
    assert (state.instrument, state.acoustic, state.partner) == ("german_alto_recorder", True, "duet")
    desktop.click("Piano", "By microphone")
    assert (desktop.machine.state.instrument, desktop.machine.state.acoustic) == ("piano", True)


def test_exercises_can_be_started_by_hand(desktop, tmp_path):
    desktop.click(
        "Exercises", "From up", "Climb", "Exercises", "Echo", "Exercises", "2", "Exercises", "Sight-reading"
    )
    done = [(line["name"], line["ok"]) for line in read_journal(tmp_path / "j", "by_hand")]
    assert done == [
        (name, True) for name in ("StartLadder", "StartRoutine", "StartLesson", "LoadSightReading")
    ]
    assert "Play at 53 beats" in read_journal(tmp_path / "j", "routine")[0]["text"]


def test_the_host_spares_fingers_and_ends_a_pause(desktop):
    desktop.click(
        "Force", "Settings", "spare L1", "spare R3", "spare L1", "strength allowed down", "Onset only"
    )
    state = desktop.machine.state
    assert (state.haptics.fingers, state.haptics.strength) == ((0, 1, 2, 3, 4), 0.9)
    assert (state.presets["custom"].fingers, state.presets["custom"].strength) == ((0, 1, 2, 3, 4, 5), 1)
    desktop.machine.perform(AdjustComfort(paused=True))
    desktop.stage.draw()
    desktop.click("Paused · Comfortable?")
    assert desktop.machine.state.guides


def test_what_the_teacher_points_at_is_lit_until_the_learner_speaks(desktop):
    def lit(name):
        area = desktop.stage.painter.surface.subsurface(desktop.area(name).inflate(12, 12))
        return pygame.mask.from_threshold(area, theme.POINTER, (4, 4, 4, 255)).count() > 0

    def point(**at):
        desktop.machine.perform(PointAt(**at))
        desktop.stage.draw()
        return {name for name in ("score", "Listen", "tempo up", "Exercises") if lit(name)}

    desktop.click("Settings")
    assert point(bar=2, note=3) == {"score"} and desktop.stage.performance.pitch_shown(0) == 67
    assert (point(part="tempo"), point(part="listen")) == ({"tempo up"}, {"Listen"})
    assert point(part="exercises") == {"Exercises"}
    desktop.stage.hear_journal(HeardLine("I see"))
    desktop.stage.draw()
    assert not lit("Exercises")


def test_exercises_demonstrations_and_parts_of_bars_by_hand(desktop, monkeypatch):
    def state():
        return desktop.machine.state

    desktop.stage.handle(
        pygame.Event(pygame.MOUSEBUTTONDOWN, pos=desktop.note_at(6), button=pygame.BUTTON_RIGHT)
    )
    desktop.click("chart")
    assert (desktop.stage.performance.pointed.bar, desktop.stage.performance.pointed.quarters) == (2, 6)
    with monkeypatch.context() as held:
        held.setattr(pygame.key, "get_mods", lambda: pygame.KMOD_LSHIFT)
        desktop.drag(desktop.note_at(2), desktop.note_at(4))
    assert state().selection == "bars 1-2 from note 3 of bar 1 to note 1 of bar 2"
    desktop.click("Exercises", "Long notes")
    assert state().song.title == "Long notes, G4 B4"
    desktop.click("Exercises", "exercise")
    desktop.stage.handle(pygame.Event(pygame.TEXTINPUT, text="G4 A4|G8|"))
    desktop.stage.handle(pygame.Event(pygame.KEYDOWN, key=pygame.K_RETURN))
    desktop.click("chart")
    assert (state().song.title, state().song.credit) == ("My exercise", "Written by hand")
    moves = []
    desktop.machine.listen(lambda event: moves.append(event) if isinstance(event, Guide) else None)
    desktop.click("Exercises", "Feel them", "Exercises", "Back to the song")
    assert moves and (state().song.title, state().trim) == ("Hot Cross Buns", (3, 1))
