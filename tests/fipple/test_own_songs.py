"""A learner's own songs, on the command line and over MCP."""

import os
from dataclasses import replace

import anyio
import pytest
from mcp import Client, StdioServerParameters

from fipple.cli.workshop import run_workshop
from fipple.home import own_songs
from fipple.home.learners import open_school
from fipple.home.songs import AS_IT_IS, library_of, open_library
from fipple.settings import environment
from fipple.studio.jobs import easy_version_of
from fipple.workshop.local import Options
from fipple.workshop.opening_state import PlayerSetup
from manager.functions.catalogue import checked
from manager.functions.partners import backing_path
from songs.files import write_whole
from songs.library import Library
from tests.support.belongings import files_in, recording_of, released_folder
from tests.support.command import FIPPLE, fipple

TITLE = "Lullaby for Gran (easy)"


@pytest.fixture
def take(tmp_path):
    return recording_of("ode to joy", tmp_path / "Lullaby for Gran.mid")


@pytest.fixture
def song(take):
    open_school().enrol("Ann")
    return open_library(learner="Ann").add_own(easy_version_of(take, piano=False))


def stored_for(learner):
    return [entry.title for entry in open_library(learner=learner).entries if not entry.built_in]


def test_only_its_owner_can_practise_review_and_plan_it_and_it_goes_with_them(song, take):
    for command in (("practice", TITLE, "--headless"), ("review", TITLE, take), ("plan", TITLE)):
        assert fipple(*command, "--learner", "ann").returncode == 0, command
    assert "Lullaby" in fipple("--headless", "--learner", "Ann", "--song", TITLE).stdout
    assert "No song is called" in fipple("practice", TITLE, "--headless", "--learner", "Bob").stderr
    assert [stored_for(name) for name in ("Ann", "Bob", "Guest", None)] == [[TITLE], [], [], []]
    write_whole(backing_path(open_library(learner="Ann"), song), b"Gran at the piano")
    fipple("learners", "delete", "Ann", "--yes")
    assert files_in(environment.home(), "own-songs", "songs") == []


@pytest.mark.parametrize("learner", ["Ann", "Bob"])
def test_an_assistant_finds_it_for_its_owner_alone(song, learner):
    async def found():
        arguments = [*FIPPLE[1:], "mcp", "--learner", learner]
        async with Client(
            StdioServerParameters(command=FIPPLE[0], args=arguments, env={**os.environ})
        ) as client:
            return (await client.call_tool("FindSongs", {"query": "lullaby for gran"})).content[0].text

    assert (TITLE in anyio.run(found)) == (learner == "Ann")


def test_two_learners_can_have_one_title_and_sharing_loses_neither(song):
    anns = open_library(learner="Ann")
    bobs = library_of("Bob", anns)
    other = bobs.add_own(replace(Library(None).find("twinkle"), title=TITLE))
    write_whole(backing_path(bobs, other), b"Bob's band")
    assert own_songs.share(TITLE, bobs).title == TITLE
    assert backing_path(open_library(), other).read_bytes() == b"Bob's band"
    assert (anns.find(TITLE).notes, open_library().find(TITLE).notes) == (song.notes, other.notes)
    assert own_songs.share(TITLE, anns).title == f"{TITLE} (2)"
    assert anns.find(TITLE).notes == open_library().find(f"{TITLE} (2)").notes == song.notes


def test_a_guests_own_song_is_never_stored(take):
    library = open_library(learner="Guest")
    library.add_own(easy_version_of(take, piano=False))
    assert (library.find(TITLE).title, stored_for("Guest")) == (TITLE, [])


def test_the_easy_versions_that_were_put_in_the_common_library_go_back_once(library, capsys):
    home, typed = environment.home(), "Zoe\u0308"
    open_school().enrol(typed)
    hers = recording_of("ode to joy", home / "recordings" / released_folder(typed) / "take.mid")
    his = recording_of("twinkle", home / "recordings/bob/take.mid")
    songs = [library.add(easy_version_of(hers, piano=False)), library.add(easy_version_of(his, piano=True))]
    library.add(replace(Library(None).find("hot cross buns"), title="take (easy)"))
    imported = "take (easy) (3)"
    assert stored_for(None) == [imported]
    assert stored_for("Zo\u00eb") == ["take (easy)", imported]
    assert open_library(learner="Bob").own_song("take (easy) (2)") == songs[1]
    own_songs.share("take (easy)", open_library(learner=typed))
    assert stored_for(None) == ["take (easy)", imported]
    assert capsys.readouterr().err.count(f"{imported} is in everybody's library") == 1


def test_the_next_learner_on_the_stage_gets_neither_the_song_nor_the_library(song, monkeypatch):
    seen, following = [], ["Bob", "Ann", None]

    def teach(room, *_):
        found = room.workshop.dispatcher.carry_out(checked("FindSongs", {"query": "lullaby for gran"}))
        seen.append((room.machine.state.song.title == TITLE, TITLE in found.text))
        room.stage.next_learner = following.pop(0)

    for name, value in {"SDL_VIDEODRIVER": "dummy", "FIPPLE_VOICE": "off", "FIPPLE_LISTEN": "off"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setitem(run_workshop.__globals__, "_teach", teach)
    run_workshop("Ann", TITLE, AS_IT_IS, PlayerSetup(), None, None, None, Options())
    assert seen == [(True, True), (False, False), (False, True)]
