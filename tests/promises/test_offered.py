import re
import subprocess
import sys
from pathlib import Path

import pytest

import fipple
from fipple.studio.app import build_app
from fipple.studio.services import Studio
from tests.promises.offered import PINNED, offered
from tests.support.pupils import played
from tests.support.takes import clean, write_midi

ROOT = Path(__file__).parents[2]


def test_nothing_that_was_offered_has_gone_and_nothing_is_offered_by_accident():
    pinned = set(PINNED.read_text().splitlines())
    assert pinned - offered() == set()
    assert offered() - pinned == set()


def test_the_studios_own_routes_stay():
    paths = {getattr(route, "path", "") for route in build_app(Studio(frozenset())).routes}
    assert {"/", "/certificate.crt"} <= paths


def test_every_flag_and_name_is_in_the_manual():
    manual = (ROOT / "docs/formats.md").read_text(encoding="utf-8")
    names = {*fipple.__all__, *re.findall(r" (--[a-z-]+)", PINNED.read_text())} - {"--output"}
    assert [name for name in names if name not in manual] == []


def test_every_link_in_the_manual_leads_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], (
                page.name,
                file,
                anchor,
            )


@pytest.mark.parametrize(
    ("example", "says"),
    [
        ("review_a_take", "Bar 1: missed"),
        ("own_teacher", "Let us take it more slowly."),
        ("own_instrument", "G4 an octave high"),
        ("own_function", "The tuner is set to 392.0 Hz."),
        ("own_prompts", "Praise its spirit first. Bars 1-2: all 7 notes right"),
    ],
)
def test_the_examples_run(tmp_path, example, says):
    passage = played()[1].passage()
    take = write_midi(
        tmp_path / "take.mid", [note for index, note in enumerate(clean(passage)) if index != 2]
    )
    command = [sys.executable, ROOT / "examples" / f"{example}.py", "twinkle", take]
    assert says in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_an_own_teacher_is_told_of_a_refusal_and_its_learner_is_remembered():
    told = []

    def teacher(situation):
        told.append(situation)
        return (
            [fipple.Call("SelectSegment", {"begin": 1, "end": 99})]
            if len(told) == 1
            else [fipple.Call("StartSession")] * bool(situation.heard)
        )

    song = fipple.load_song("twinkle")
    workshop = fipple.run_workshop(
        song, teacher=teacher, player=lambda written: written, says=["go"], learner="Ann"
    )
    assert "no bar 99" in told[1].news
    assert workshop.reviews == (told[-1].review,)
    assert (told[-1].review.rating, len(told[-1].review.notes)) == (5, len(song.notes))
    assert "Welcome back, Ann" in fipple.run_workshop(song, learner="Ann").speech[0]


@pytest.mark.parametrize("answer", [None, fipple.Call("ModifyTempo", {"tempo_multiplier": 0.5})])
def test_an_own_teacher_may_answer_with_one_call_or_nothing(answer):
    assert fipple.run_workshop("twinkle", teacher=lambda _: answer).speech == ()


def test_bad_input_raises_the_one_error():
    song = fipple.load_song("twinkle")
    for attempt in (
        lambda: fipple.load_song("no such thing at all"),
        lambda: fipple.review_take(song, "missing.mid"),
        lambda: fipple.run_workshop(song, instrument="kazoo"),
        lambda: fipple.run_workshop("twinkle", says=["start"], player=lambda _: [fipple.Played(300, 0, 1)]),
    ):
        with pytest.raises(fipple.BadInput):
            attempt()
