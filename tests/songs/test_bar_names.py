import re

import pytest

from songs.bar_names import COUNTED, LAST_TIME, SPAN, BarNames, Printed
from songs.errors import BadInput
from songs.formats.lesson_note import title_of_piece
from songs.importing import read_song
from songs.score import Segment
from tests.support.takes import tune

TWO_ENDINGS = "|: C4 | D4 | E4 |1 F4 :|2 G4 || A4 | B4 |]"


def names_of(numbers, first_bar=1):
    return BarNames.of(first_bar, numbers.split(" "))


def labels_of(numbers, first_bar=1):
    names = names_of(numbers, first_bar)
    return [names.label(bar) for bar in range(first_bar, first_bar + len(numbers.split(" ")))]


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [
        (2, 2, "bar 2"),
        (6, 6, "bar 2, second time"),
        (8, 8, "bar 5"),
        (1, 4, "bars 1-4"),
        (6, 9, "bars 2-6, second time"),
        (9, 10, "bars 6-7"),
        (3, 6, "bar 3, first time, to bar 2, second time"),
        (4, 8, "bar 4 to bar 5"),
        (1, 10, "bars 1-7 with repeats"),
    ],
)
def test_bars_are_called_as_on_the_page(first, last, words):
    assert tune(TWO_ENDINGS).bar_names.span(Segment(first, last)) == words
    assert title_of_piece(f"Air ({words})") == "Air"


def test_scattered_bars_are_grouped_by_the_time_through():
    names = tune(TWO_ENDINGS).bar_names
    assert names.several([1, 2, 7, 9]) == "bars 1-2, 6, and bar 3, second time"
    assert names.several([2, 6]) == "bar 2, both times"
    assert names.bar(6, goes_on=True) == "bar 2, second time,"
    assert COUNTED.several([2, 5, 6, 7]) == "bars 2, 5-7"
    assert COUNTED.briefly(range(1, 20, 2)) == "10 of bars 1-19"


@pytest.mark.parametrize(
    ("numbers", "first_bar", "labels"),
    [
        ("1 2 3", 0, ["1", "2", "3"]),
        ("X0 1 2", 0, ["0", "1", "2"]),
        ("1 2 1 X1 3", 1, ["1", "2", "1, second time", "2, second time", "3"]),
        ("1 X1 X2 2", 1, ["1", "1b", "1c", "2"]),
        ("1 2a 1 2b", 1, ["1", "2a", "1, second time", "2b"]),
        ("41 42 41 41", 1, ["41", "42", "41, second time", "41, third time"]),
        ("0 0 0 0 0", 1, ["1", "2", "3", "4", "5"]),
        ("00 01 02 01", 0, ["0", "1", "2", "1, second time"]),
        ("<b> ² 1", 1, ["0", "0b", "1"]),
    ],
)
def test_odd_numbering(numbers, first_bar, labels):
    assert labels_of(numbers, first_bar) == labels


def test_a_song_that_is_numbered_as_it_is_played_needs_no_names():
    assert not any(tune(music).bar_names.differ for music in ("C4|D4|", "C|D4|E3|]", "CDEF" * 9))


@pytest.mark.parametrize(
    ("first", "last", "near", "found"),
    [
        (Printed("2"), None, None, (2, 2)),
        (Printed("2"), None, Segment(5, 8), (6, 6)),
        (Printed("2", 2), None, None, (6, 6)),
        (Printed("2", 1), None, Segment(5, 8), (2, 2)),
        (Printed("2", LAST_TIME), Printed("5", LAST_TIME), None, (6, 8)),
        (Printed("3"), Printed("6"), None, (7, 9)),
        (Printed("3", 1), Printed("2", 2), None, (3, 6)),
        (Printed("1"), Printed("7"), None, (1, 10)),
    ],
)
def test_a_printed_name_is_read_back(first, last, near, found):
    assert tune(TWO_ENDINGS).bar_names.find(first, last, near) == found


def test_what_is_not_on_the_page_is_refused_in_the_pages_numbers():
    names = tune(TWO_ENDINGS).bar_names
    for asked, complaint in (
        ([Printed("9")], "There is no bar 9. Choose within bars 1-7."),
        ([Printed("2", 3)], "Bar 2 is played only 2 times."),
        ([Printed("7"), Printed("6")], "Bar 7 comes after bar 6."),
    ):
        with pytest.raises(BadInput, match=complaint):
            names.find(*asked)
    assert names_of("1 2 1 2 4").find(Printed("3")) == (4, 4)


def test_names_are_stored_and_damage_leaves_the_bars_counted():
    names = tune(TWO_ENDINGS).bar_names
    assert BarNames.from_json(names.to_json()) == names
    for runs in ([], [["x", 1]], [["1a", 2]], [["1", 10**9]], [["1", -1]], [["", 1]], ["1"], 3):
        assert BarNames.from_json({"first_bar": 1, "runs": runs}) == COUNTED


def test_every_bar_of_the_real_scores_is_read_back_from_its_name(exports):
    for path in sorted(exports.glob("musescore/*")):
        score = read_song(path)
        names = score.bar_names
        for bar in (bar.number for bar in score.bars):
            assert names.find(Printed(names.number(bar), names.time(bar))) == (bar, bar)
            assert re.fullmatch(SPAN, names.span(Segment(bar, min(bar + 7, score.whole.last_bar))))


@pytest.mark.parametrize(
    ("numbers", "endings"),
    [
        ("1 2 3 4 1 2 3 5 6 7", [((4, 4), (8, 8))]),
        ("1 2 3 4 1 2 5 6 7", [((3, 4), (7, 8))]),
        ("1 2 3 1 2 3 4", [((3, 3), (6, 6))]),
        ("1 2 1 3 4 5 4 6", [((2, 2), (4, 4)), ((6, 6), (8, 8))]),
        ("1 2 3", []),
    ],
)
def test_the_endings_of_each_repeat_are_found(numbers, endings):
    assert names_of(numbers).endings() == endings
