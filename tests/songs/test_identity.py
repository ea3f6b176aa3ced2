from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from threading import Barrier

import pytest

from fipple.home.plans import Planning
from fipple.home.songs import AS_IT_IS, read_or_find
from learner.store.database import IN_MEMORY
from learner.store.school import School
from manager.teachers.coach.hearing.understanding import understand
from music_machine.state import INSTRUMENTS, arranged_for
from songs.errors import BadInput
from songs.hands import only_part, split_at
from songs.importing import read_song
from songs.library import Library
from songs.score import Segment
from tests.support.small_pieces import piece_file
from tests.support.takes import state_of, tune

OLD_LESSON = Path(__file__).parents[1] / "promises/version_1/lesson.md"
TITLES = (
    "Bourrée in E minor",
    "Sonata in B flat major, K. 333",
    "Waltz in F#",
    "Rondo in A",
    "Study Op. 25 No. 9",
    "Invention No. 1",
    "Fugue BWV 846",
    "Partita II",
    "Gigue",
    "Snow in a Garden",
    "Menuett G-Dur",
)


@pytest.fixture(scope="module")
def classics():
    library = Library(None)
    for title in TITLES:
        library.borrow(replace(tune("C4|"), title=title))
    return library


@pytest.mark.parametrize(
    ("query", "candidate"),
    [
        ("Bourree in E major", 0),
        ("Bourree in E", 0),
        ("Bourree in A minor", 0),
        ("bourree in Am", 0),
        ("Sonata in B major", 1),
        ("Sonata in E flat major K 333", 1),
        ("Sonata in B flat major, K. 332", 1),
        ("Waltz in F", 2),
        ("Rondo in D", 3),
        ("Rondo in Ab", 3),
        ("Rondo in A minor", 3),
        ("Study Op. 9 No. 25", 4),
        ("Study No. 25", 4),
        ("study 9 25", 4),
        ("Invention No. 13", 5),
        ("invention number two", 5),
        ("Fugue BWV847", 6),
        ("Partita III", 7),
        ("Menuett D-Dur", 10),
        ("Menuett g-Moll", 10),
    ],
)
def test_another_key_or_number_is_refused_with_the_candidates(classics, query, candidate):
    with pytest.raises(BadInput, match=TITLES[candidate]):
        classics.find(query)


@pytest.mark.parametrize(
    ("query", "meant"),
    [
        ("bouree", 0),
        ("bourree e minor", 0),
        ("sonata in b flat", 1),
        ("sonata 333", 1),
        ("waltz in f#", 2),
        ("rondo", 3),
        ("study no 9 op 25", 4),
        ("study 25 9", 4),
        ("invention 1", 5),
        ("fugue bwv846", 6),
        ("snow in a garden", 9),
        ("snow in the garden", 9),
    ],
)
def test_the_same_key_and_numbers_are_found(classics, query, meant):
    assert classics.find(query).title == TITLES[meant]


@pytest.mark.parametrize(
    "words",
    [
        "teach me Rondo in A minor",
        "load invention no. 13 please",
        "I want to learn Study Op. 9 No. 25",
        "let's play gigue in D",
        "teach me Gigue No. 2",
        "teach me waltz in F",
        "Bourree in G minor",
    ],
)
def test_the_coach_loads_no_namesake(classics, words):
    with pytest.raises(BadInput, match="such as"):
        classics.find(understand(words, classics, state_of(tune("C4|"))).title)


@pytest.mark.parametrize(
    ("words", "meant"),
    [("teach me rondo in a", 3), ("load Study Op. 25 No. 9 at half speed", 4), ("play gigue in a loop", 8)],
)
def test_the_coach_loads_what_is_named(classics, words, meant):
    assert classics.find(understand(words, classics, state_of(tune("C4|"))).title).title == TITLES[meant]


def test_arrangements_are_the_same_piece_and_a_part_or_a_section_is_not(library, tmp_path):
    library.add(read_song(piece_file(tmp_path, "duo")))
    duo = library.find("Duo")
    alike = [split_at(duo, 55), *(arranged_for(instrument, duo) for instrument in INSTRUMENTS)]
    assert {song.piece for song in alike} == {read_song(piece_file(tmp_path, "duo", tempo=60)).piece}
    others = only_part(replace(duo, notes=tuple(replace(n, part=n.pitch < 60) for n in duo.notes)), 1)
    assert len({duo.piece, others.piece, duo.excerpt(Segment(1, 4), "Half").piece}) == 3


def test_a_new_tempo_mark_is_the_same_song_and_only_an_import_changes_the_stored_one(library, tmp_path):
    library.add(read_song(piece_file(tmp_path, "gavotte")))
    faster = read_song(piece_file(tmp_path, "gavotte", tempo=112))
    assert (library.add(faster), library.find("Gavotte").tempo_at(0)) == (faster, 100)
    assert (library.add(faster, with_its_tempo=True), library.find("Gavotte").tempo_at(0)) == (faster, 112)
    assert [entry.title for entry in library.entries if not entry.built_in] == ["Gavotte"]


def test_imports_at_the_same_moment_give_a_song_each(tmp_path):
    songs, together = [tune(f"{note}4|") for note in "CDEFGA"], Barrier(6)

    def add(song):
        library = Library(tmp_path)
        together.wait()
        return library.add(song).title

    with ThreadPoolExecutor(6) as pool:
        titles = list(pool.map(add, songs))
    assert [Library(tmp_path).find(title).notes for title in titles] == [song.notes for song in songs]


@pytest.mark.parametrize("is_a_guest", [True, False])
def test_namesakes_have_a_plan_each_and_a_new_tempo_mark_replaces_its_own(tmp_path, is_a_guest):
    planning = Planning(None if is_a_guest else School(IN_MEMORY).enrol("Ann"))
    one, other = (read_song(piece_file(tmp_path, name)) for name in ("gavotte", "other_gavotte"))
    first, second = (planning.of_score(song, None)[1] for song in (one, other))
    assert [read_song(files[0]).piece for files in (first, second)] == [one.piece, other.piece]
    faster = read_song(piece_file(tmp_path, "gavotte", tempo=112))
    assert planning.of_score(faster, None)[1] == planning.of_score(faster, first[0].parent)[1] == first
    assert planning.of_score(other, None)[1] == second
    with pytest.raises(BadInput, match="another piece"):
        planning.of_score(other, first[0].parent)
    assert is_a_guest or len(planning.learner.kept("plan")) == 2


def test_a_corrected_note_may_be_planned_into_the_same_folder(tmp_path):
    planning, file = Planning(School(IN_MEMORY).enrol("Ann")), piece_file(tmp_path, "duo")
    planning.of_score(read_song(file), tmp_path / "plan")
    file.write_text(file.read_text().replace("b2 g2", "b2 a2"))
    files = planning.of_score(read_song(file), tmp_path / "plan")[1]
    assert {read_song(lesson).piece for lesson in files} == {read_song(file).piece}
    assert len(planning.learner.kept("plan")) == 1


def test_a_lesson_of_version_1_belongs_to_the_piece_whose_notes_it_has(library, tmp_path):
    twinkle = library.find("twinkle")
    assert read_or_find(str(OLD_LESSON), library, AS_IT_IS).piece == twinkle.piece
    (folder := Planning().home / "twinkle-twinkle-little-star-flute").mkdir(parents=True)
    (folder / "99-old.md").write_bytes(OLD_LESSON.read_bytes())
    namesake = library.borrow(replace(read_song(piece_file(tmp_path, "gavotte")), title=twinkle.title))
    assert read_or_find(str(OLD_LESSON), library, AS_IT_IS).piece != namesake.piece
    assert Planning(instrument="flute").of_score(namesake, None)[1][0].parent != folder
    assert Planning().of_score(twinkle, None)[1][0].parent == folder
    assert not (folder / "99-old.md").exists()
