from songs import stored
from songs.entry import entry_of
from songs.song_folder import entry_in
from tests.support.takes import tune


def test_an_entry_counts_bars_both_as_played_and_as_printed(tmp_path):
    score = tune("G|:C4|D4:|E4|]")
    stored.write_song(path := tmp_path / "song.json", score, 1)
    for entry in (entry_of(score, built_in=False), entry_in(path, own=False)):
        assert (entry.bars, entry.printed_bars) == (5, 3)
