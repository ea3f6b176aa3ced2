"""The built-in tunes, the imported songs and one learner's own songs, found by title."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, count
from pathlib import Path

from songs import stored
from songs.built_in import built_in_entries
from songs.entry import EXACT_MATCH, Entry, entry_of
from songs.errors import BadInput
from songs.reimport import ByName, completed, differs, music_of, namesakes, same_music, with_pace_of
from songs.score import MAX_TITLE_LENGTH, Score, Segment
from songs.song_folder import Version, delete, entry_in, locked, path_in, version_of, versions_in
from songs.song_index import forget_index, read_index, write_index
from songs.titles import GOOD_MATCH, likeness

__all__ = ["Entry", "Library", "sections_of"]

_SECTION_SUFFIX = re.compile(r"(.+?)[\s,(]+(?:part|section)\s*(\d{1,4})\)?\s*", re.IGNORECASE)
_CLEAR_LEAD = 1.0
_MOST_TITLES = 20


class Library:
    """With no folder, it has the built-in tunes alone. The songs in `own_folder` are one learner's: no other
    library has them, and they win over a common song of the same title."""

    def __init__(self, folder: Path | None, own_folder: Path | None = None) -> None:
        self.folder = folder
        self.own_folder = own_folder
        self._stored: dict[Version, Entry | BadInput] = {}
        self._borrowed: dict[str, Entry] = {}
        self._music: dict[Callable[[], Score], str] = {}

    @property
    def entries(self) -> list[Entry]:
        """The built-in tunes from the easiest up, then the imported songs, as they are on disk now."""
        stored_songs = [found for found in self._scan() if isinstance(found, Entry)]
        own = {entry.title.casefold() for entry in stored_songs if entry.own}
        imported = sorted(
            (entry for entry in stored_songs if entry.own or entry.title.casefold() not in own),
            key=lambda entry: entry.title,
        )
        # A song may have been imported before a tune of its title was built in.
        taken = {entry.title.casefold() for entry in imported}
        built_in = (entry for entry in built_in_entries() if entry.title.casefold() not in taken)
        kept = [entry for entry in (*built_in, *imported) if entry.title not in self._borrowed]
        return [*kept, *self._borrowed.values()]

    @property
    def titles(self) -> tuple[str, ...]:
        return tuple(entry.title for entry in self.entries)

    @property
    def problems(self) -> list[str]:
        """One line for each stored song that cannot be opened."""
        return [str(found) for found in self._scan() if isinstance(found, BadInput)]

    def fork(self, own_folder: Path | None = None) -> "Library":
        """The common songs, without reading them again, for somebody else. Nothing borrowed goes with it."""
        other = Library(self.folder, own_folder)
        self._scan()
        other._stored = self._stored
        return other

    def search(self, query: str, at_least: float = GOOD_MATCH) -> list[Entry]:
        query = query[: 2 * MAX_TITLE_LENGTH]
        ranked = sorted(((entry.likeness(query), entry) for entry in self.entries), key=lambda pair: -pair[0])
        return [entry for match, entry in ranked if match >= at_least]

    def find(self, query: str) -> Score:
        """The song that is meant. "Title part 2" gives that section as a song of its own."""
        query = query.strip()[: 2 * MAX_TITLE_LENGTH]
        section = _SECTION_SUFFIX.fullmatch(query)
        if section and not self.search(query, at_least=EXACT_MATCH):
            return _section_of(self.entry_like(section[1]).load(), int(section[2]))
        return self.entry_like(query).load()

    def entry_like(self, query: str) -> Entry:
        query = query.strip()[: 2 * MAX_TITLE_LENGTH]
        matches = self.search(query)
        if not matches:
            nearest = _quoted(self.search(query, at_least=0)[:3])
            raise BadInput(f"No song is called {query!r}. Choose one in the library, such as {nearest}.")
        best = matches[0].likeness(query)
        rivals = [entry for entry in matches if best - entry.likeness(query) < _CLEAR_LEAD]
        if len(rivals) > 1:
            raise BadInput(f"{query!r} could be {_quoted(rivals[:5])}. Give more of the title.")
        return matches[0]

    def entry_called(self, title: str) -> Entry:
        """For what cannot be undone: only case, accents and punctuation may differ from its own title."""
        entries, title = self.entries, title.strip()[: 2 * MAX_TITLE_LENGTH]
        exact = [entry for entry in entries if entry.title == title]
        found = exact or [entry for entry in entries if likeness(title, entry.title) >= EXACT_MATCH]
        if len(found) == 1:
            return found[0]
        nearest = _quoted(found[:5] or self.search(title)[:5] or self.search(title, at_least=0)[:3])
        raise BadInput(f"No song is called exactly {title!r}. Give its whole title, such as {nearest}.")

    def holder_of(self, score: Score) -> Entry | None:
        """The entry that this song would be, were it added again."""
        return next(
            (e for e in namesakes(score, self.entries, own=False) if same_music(e.load(), score)), None
        )

    def add(self, score: Score, with_its_tempo: bool = False, added_by: str = "") -> Score:
        """Store a song. The same song again brings only what the stored one lacks, and its new tempo mark if
        that is asked for. Another song with its title gets a number."""
        return self._add(score, own=False, with_its_tempo=with_its_tempo, added_by=added_by)

    def add_all(self, scores: Sequence[Score]) -> list[Score]:
        """As `add` with their tempo marks. The folder is read once for all of them."""
        if not (self.folder and scores[1:]):
            return [self.add(score, with_its_tempo=True) for score in scores]
        with locked(self.folder):
            known, added = ByName(self.entries), []
            for score in scores:
                titled, is_new = self._distinguished(score, known.near(score), own=False, with_its_tempo=True)
                if is_new:
                    known.put(self._store_or_update(titled, self.folder))
                added.append(titled)
        return added

    def add_own(self, score: Score, with_its_tempo: bool = False) -> Score:
        """Likewise, for this learner alone. A guest has it for this run."""
        return self._add(score, own=True, with_its_tempo=with_its_tempo)

    def add_for_this_run(self, score: Score) -> Score:
        """Likewise, but nothing is stored."""
        titled, is_new = self._distinguished(score, self.entries, own=False, with_its_tempo=True)
        return self.borrow(titled) if is_new else titled

    def take_as_own(self, score: Score) -> None:
        """Under its title as it is."""
        if self.own_folder:
            self._store(score, self.own_folder)
        else:
            self.borrow(score)

    def is_own(self, title: str) -> bool:
        """A section of an own song is too."""
        section = _SECTION_SUFFIX.fullmatch(title)
        titles = (title, section[1]) if section else (title,)
        return any(path_in(self.own_folder, each).exists() for each in titles) if self.own_folder else False

    def path_of(self, title: str) -> Path:
        """The file of a stored song, by its exact title."""
        for folder in filter(None, (self.own_folder, self.folder)):
            if (path := path_in(folder, title)).exists():
                return path
        raise BadInput(f"No stored song is called {title!r}. Check the title.")

    def own_song(self, title: str) -> Score:
        """By its exact title."""
        return stored.read_song(self._own_path(title))

    def share(self, title: str) -> Score:
        """An own song joins the common ones. If its title is taken there, the copy gets a number, and the
        learner keeps theirs under the title that they know."""
        shared = self.fork().add(self.own_song(title))
        if shared.title == title:
            self.remove_own(title)
        return shared

    def remove_own(self, title: str) -> None:
        delete(self._own_path(title))

    def check_changeable(self, entry: Entry) -> None:
        if entry.built_in:
            raise BadInput(
                f"{entry.title} is built in, and cannot be changed. Choose a song that was imported."
            )

    def rename(self, entry: Entry, title: str) -> Score:
        with self._changing(entry) as path:
            others = (each.title for each in self.entries if each.title != entry.title)
            if taken := next((each for each in others if each.casefold() == title.casefold()), None):
                raise BadInput(f"There is a song called {taken!r} already. Give another title.")
            held = entry.load()
            # The name of its file would go on finding it by the old title.
            kept = tuple(each for each in held.other_titles if likeness(held.title, each) < EXACT_MATCH)
            song = replace(held, title=title, other_titles=kept)
            self._store(
                song, path.parent, entry.added_by, (*entry.former_titles, entry.title)[-_MOST_TITLES:]
            )
            if title != entry.title:
                delete(path)
        return song

    def put_in_place_of(self, entry: Entry, score: Score) -> None:
        with self._changing(entry) as path:
            former_titles = (*entry.former_titles, score.title)[-_MOST_TITLES:]
            self._store(replace(score, title=entry.title), path.parent, entry.added_by, former_titles)

    def remove(self, entry: Entry) -> None:
        with self._changing(entry) as path:
            delete(path)

    def borrow(self, score: Score) -> Score:
        """Make a song findable for this run without storing it. It wins over a song of the same title."""
        self._borrowed[score.title] = entry_of(score, built_in=False)
        return score

    def _own_path(self, title: str) -> Path:
        if self.own_folder and (path := path_in(self.own_folder, title)).exists():
            return path
        raise BadInput(f"None of your own songs is called {title!r}. Check the title.")

    @contextmanager
    def _changing(self, entry: Entry) -> Iterator[Path]:
        self.check_changeable(entry)
        with locked(self.path_of(entry.title).parent):
            # Another program may have renamed or removed it meanwhile.
            yield (path := self.path_of(entry.title))
            # Nothing of a song that is gone stays behind.
            forget_index(path.parent)

    def _store(
        self, score: Score, folder: Path, added_by: str = "", former_titles: tuple[str, ...] = ()
    ) -> Entry:
        entry, path = entry_of(score, built_in=False), path_in(folder, score.title)
        stored.write_song(path, replace(score, identity=score.piece), entry.grade, added_by, former_titles)
        entry = replace(
            entry,
            load=partial(stored.read_song, path),
            own=folder == self.own_folder,
            added_by=added_by,
            former_titles=former_titles,
        )
        self._stored = self._stored | {version_of(path): entry}
        return entry

    def _scan(self) -> list[Entry | BadInput]:
        """Only files that have changed since the last scan, or since the index was written, are read."""
        known = self._stored or (read_index(self.folder) if self.folder else {})
        common, own = (
            {version: known.get(version) or entry_in(version[0], is_own) for version in versions_in(folder)}
            for folder, is_own in ((self.folder, False), (self.own_folder, True))
        )
        if self.folder and not self._stored:
            readable = {version: found for version, found in common.items() if isinstance(found, Entry)}
            if readable.keys() != known.keys():
                write_index(self.folder, readable)
        self._stored = found = common | own
        return list(found.values())

    def _add(self, score: Score, own: bool, with_its_tempo: bool, added_by: str = "") -> Score:
        folder = self.own_folder if own else self.folder
        titled, is_new = self._distinguished(score, self.entries, own, with_its_tempo)
        if not is_new:
            return titled
        if not folder:
            return self.borrow(titled) if own else titled
        with locked(folder):
            # Another program may have taken the title meanwhile.
            titled, is_new = self._distinguished(score, self.entries, own, with_its_tempo)
            if is_new:
                self._store_or_update(titled, folder, added_by)
        return titled

    def _store_or_update(self, score: Score, folder: Path, added_by: str = "") -> Entry:
        before = self._stored.get(version_of(path_in(folder, score.title)))
        if isinstance(before, Entry):
            return self._store(score, folder, before.added_by, before.former_titles)
        return self._store(score, folder, added_by)

    def _music_of(self, entry: Entry) -> str:
        """It is kept, as a tune book may have hundreds of tunes of one title."""
        if entry.load not in self._music:
            self._music[entry.load] = music_of(entry.load())
        return self._music[entry.load]

    def _distinguished(
        self, score: Score, entries: list[Entry], own: bool, with_its_tempo: bool
    ) -> tuple[Score, bool]:
        """Under the title that it is to have among those, and whether it has yet to be stored."""
        music = music_of(score)
        for holder in namesakes(score, entries, own):
            if self._music_of(holder) != music:
                continue
            held = holder.load()
            changeable = holder.own == own and not holder.built_in
            same_pace = (held.tempos, held.swings) == (score.tempos, score.swings)
            if same_pace or changeable or not with_its_tempo:
                paced = with_pace_of(score, completed(held, score) if changeable else held)
                return paced, changeable and (with_its_tempo or same_pace) and differs(paced, held)
        taken = {entry.title.casefold() for entry in entries}
        if score.exercise_by and any(each.is_a_song_named(score.title) for each in entries):
            # Those words must go on finding the song.
            taken.add(score.title.casefold())
        titles = chain([score.title], (f"{score.title} ({number})" for number in count(2)))
        return replace(score, title=next(title for title in titles if title.casefold() not in taken)), True


def _quoted(entries: list[Entry]) -> str:
    return " or ".join(repr(entry.title) for entry in entries)


def sections_of(score: Score) -> list[Score]:
    return [_section_of(score, number) for number in range(1, len(score.sections) + 1)]


def _section_of(score: Score, number: int) -> Score:
    sections: tuple[Segment, ...] = score.sections or (score.whole,)
    if not 1 <= number <= len(sections):
        raise BadInput(f"{score.title!r} has no part {number}. Choose a part from 1 to {len(sections)}.")
    return score.excerpt(sections[number - 1], f"{score.title} (part {number})")
