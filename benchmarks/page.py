"""Our page beside Verovio's own rendering of each real score, its spelling, and how soon it is on screen.

With a folder as its argument, it also writes the first lines of both there, side by side.
"""

import gc
import io
import os
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import fromstring, tostring

import pygame
import resvg_py
import verovio

from fipple.stage.painter import Painter
from fipple.stage.performance import Performance
from fipple.stage.score_view import ScoreView
from music_machine.display.engraving import as_written, engrave, png_of
from music_machine.state import MachineState
from songs.formats.xml_file import read_xml
from songs.hands import for_piano
from songs.importing import read_song, read_songs
from songs.score import Score, Segment, is_essential
from songs.spelling import spelled_out
from tests.conftest import SHARED_DATA

SIGNS = (
    *("slur", "dynam", "hairpin", "fing", "accid", "tie", "pedal", "artic", "fermata"),
    *("trill", "mordent", "turn", "arpeg", "dir", "harm", "syl", "notehead"),
)
FRAME_S = 1 / 60


def real_scores():
    patterns = ("exports/*/*", "expert-novice/scores/*", "asap/**/xml_score.musicxml")
    return [path for pattern in patterns for path in sorted(SHARED_DATA.glob(pattern))]


def verovios_own(path):
    """With its default options. It cannot open two of the archives, so it is given their XML."""
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.loadData(tostring(read_xml(path), "unicode"))
    return [toolkit.renderToSVG(page + 1) for page in range(toolkit.getPageCount())]


def signs_in(pictures):
    """One that goes on in the next line counts once, and one that draws nothing not at all."""
    groups = (
        group for svg in pictures for group in fromstring(svg).iterfind(".//{*}g[@class]") if len(group)
    )
    return Counter(name for group in groups if (name := group.get("class")) in SIGNS)


def compare():
    theirs, ours, judged, placed, alike = Counter(), Counter(), 0, 0, 0
    for path in real_scores():
        song = for_piano(read_song(path))
        lines = engrave(song, song.whole, 104)
        its_theirs, its_ours = signs_in(verovios_own(path)), signs_in(line.svg for line in lines)
        notes = Counter(note for note in song.notes if is_essential(note.marks))
        heads = Counter(
            head.note
            for line in lines
            for head in line.heads
            if line.span_at(float(head.note.start_quarters))
        )
        theirs, ours = theirs + its_theirs, ours + its_ours
        judged, placed = judged + notes.total(), placed + (notes & heads).total()
        unlike = {
            name: (its_ours[name], its_theirs[name]) for name in SIGNS if its_ours[name] != its_theirs[name]
        }
        alike += not unlike
        if unlike or notes - heads:
            print(
                f"  {song.title}: ours and Verovio's {unlike}; {(notes - heads).total()} notes have no place"
            )
    print(f"{alike} of {len(real_scores())} scores have just the signs of Verovio's own rendering.")
    print("Ours of Verovio's: " + ", ".join(f"{name} {ours[name]} of {theirs[name]}" for name in SIGNS))
    print(f"{placed} of {judged} judged notes have a head of their own.")


def abc_as_written():
    books = sorted((SHARED_DATA / "nottingham/ABC_original").glob("*.abc"))
    tunes = [for_piano(tune) for book in books for tune in read_songs(book) if isinstance(tune, Score)]
    lacking = [tune.title for tune in tunes if not as_written(tune, tune.whole, 84)]
    print(
        f"{len(tunes) - len(lacking)} of {len(tunes)} Nottingham tunes are shown as written. Not: {lacking}"
    )


def spelling():
    """Against the author's, for the notes outside the key."""
    right = by_key = total = 0
    for song in (for_piano(read_song(path)) for path in real_scores()):
        bare = replace(song, notes=tuple(replace(note, spelling=None) for note in song.notes))
        for note, guess in zip(song.notes, spelled_out(bare).notes, strict=True):
            if not -1 <= (place := note.spelling - song.fifths_at(note.start_quarters)) <= 5:
                total, right, by_key = (
                    total + 1,
                    right + (guess.spelling == note.spelling),
                    by_key + (-3 <= place <= 8),
                )
    print(
        f"Of {total} notes outside the key, {right / total:.1%} get the author's name; "
        f"by the key alone, {by_key / total:.1%}."
    )


def time_to_screen(song):
    """Seconds until every line in view is drawn, and the longest that a frame took until 3 s after that."""
    view, performance = ScoreView(None), Performance(MachineState(song, song.whole, instrument="piano"))
    surface, began_s, shown_s, longest_s = pygame.display.get_surface(), time.perf_counter(), None, 0
    due_s = began_s
    while shown_s is None or due_s < shown_s + 3:
        view.draw(Painter(surface, (0, 0), live=True), pygame.FRect(12, 62, 880, 450), performance, due_s)
        now_s = time.perf_counter()
        longest_s, due_s = max(longest_s, now_s - due_s), max(due_s + FRAME_S, now_s)
        shown_s = shown_s or (now_s if view.is_on_screen else None)
        time.sleep(due_s - now_s)
    return shown_s - began_s, longest_s


def speed():
    os.environ |= {"SDL_VIDEODRIVER": "dummy", "FIPPLE_HOME": tempfile.mkdtemp()}
    pygame.font.init()
    pygame.display.set_mode((1280, 800))
    Painter(pygame.display.get_surface(), (0, 0)).text("Fonts are found as the window opens.", (0, 0), 17)
    long = [song for path in real_scores() if len((song := for_piano(read_song(path))).bars) >= 200]
    gc.freeze()  # As the command does once it has started.
    for index, song in enumerate(
        [*long, replace(long[-1].excerpt(Segment(1, 200), "From the notes"), source=None)]
    ):
        seconds, longest_s = time_to_screen(song)
        start = ", with the engraver's start" if index == 0 else ""
        print(
            f"{song.title}, {len(song.bars)} bars{start}: {seconds:.2f} s; "
            f"longest frame {1000 * longest_s:.0f} ms"
        )


def side_by_side(folder):
    for path in real_scores():
        song, sheet, top = for_piano(read_song(path)), pygame.Surface((2000, 800)), 40
        sheet.fill("white")
        page = verovios_own(path)[0].replace("Times, serif", "Times, Nimbus Roman, DejaVu Serif")
        sheet.blit(pygame.image.load(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=page, width=1000)))))
        for line in engrave(song, song.whole, 108)[:5]:
            picture = pygame.image.load(io.BytesIO(png_of(line, 980 / line.width, "black")))
            top += sheet.blit(picture, (1010, top)).height + 15
        pygame.image.save(sheet, folder / f"{path.parent.name}-{path.stem}.png")


def main():
    speed()
    compare()
    abc_as_written()
    spelling()


if __name__ == "__main__":
    side_by_side(Path(sys.argv[1])) if sys.argv[1:] else main()
