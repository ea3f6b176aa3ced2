"""The functions that put an exercise on the stand, and that lead back to the song."""

from learner import paths, places
from manager.context.counting import counting_in_words
from manager.context.tokens import quoted
from manager.functions import calls
from manager.functions.bars import notes_in_brief
from manager.functions.resources import Resources
from manager.functions.songs import hands_put_back
from manager.functions.stored_takes import takes_of_the_song
from music_machine.commands import (
    FASTEST_TEMPO,
    SLOWEST_TEMPO,
    ModifyTempo,
    Outcome,
    SelectHands,
    SelectSegment,
)
from music_machine.judging.passage import STAVES_OF
from songs.errors import BadInput
from songs.exercises import generated
from songs.exercises.dictated import dictated_tune
from songs.exercises.setting import Setting, signed
from songs.exercises.written import read_exercise
from songs.formats.lesson_note import title_of_piece
from songs.hands import LEFT
from songs.melody import top_line
from songs.pitch import read_pitch
from songs.score import Note, Score, clean_title, is_essential

_TAKES_SEARCHED_FOR_A_CHANGE = 3


def write_exercise(call: calls.WriteExercise, at_hand: Resources) -> Outcome:
    title = clean_title(call.title)
    if not title or title_of_piece(title) != title or paths.is_a_lessons_title(title):
        raise BadInput("That title is empty, or could be taken for a lesson's. Choose another.")
    exercise = read_exercise(title, call.abc, _setting(at_hand))
    return _put_on_the_stand(signed(exercise, "hand" if at_hand.by_hand else "model"), at_hand, call.is_song)


def make_exercise(call: calls.MakeExercise, at_hand: Resources) -> Outcome:
    if call.kind == "tune":
        return _put_on_the_stand(dictated_tune(call.notes, _setting(at_hand)), at_hand, is_song=True)
    state, setting, named = at_hand.state, _setting(at_hand), _pitches_in(call.notes)
    notes = _one_hands_notes(at_hand)
    match call.kind:
        case "finger_change":
            change = (
                named
                or _failing_change(at_hand)
                or generated.hardest_change([note.pitch for note in notes], state.wind)
            )
            if not change or len(change) != 2:
                raise BadInput("A finger change needs two notes. Name them, as in G4 C5.")
            exercise = generated.finger_change(change[0], change[1], setting)
        case "rhythm":
            exercise = generated.rhythm(
                state.song, state.segment, notes, named[0] if named else None, setting
            )
        case "long_notes":
            exercise = generated.long_notes(named or [note.pitch for note in notes], setting)
        case "scale":
            exercise = generated.scale(named[0] if named else None, setting)
    return _put_on_the_stand(exercise, at_hand)


def return_to_song(call: calls.ReturnToSong, at_hand: Resources) -> Outcome:
    notebook = at_hand.notebook
    if not (place := places.way_back_from(at_hand.state.song.piece, notebook.learner)):
        raise BadInput("No exercise is loaded, so there is no song to return to. Load one by its title.")
    if not (title := notebook.repertoire().title_of(place.piece, place.song)):
        raise BadInput(f"{quoted(place.song)} is no longer in the library. Load another song.")
    at_hand.open(at_hand.library.find(title))
    first_note, last_note = place.trim
    tempo = min(FASTEST_TEMPO, max(SLOWEST_TEMPO, place.tempo))
    # On another instrument, the hands or the notes may no longer fit.
    for command in (
        SelectSegment(begin=place.first_bar, end=place.last_bar, first_note=first_note, last_note=last_note),
        SelectHands(hands=place.hands),
        ModifyTempo(tempo_multiplier=tempo),
    ):
        at_hand.machine.perform(command)
    state = at_hand.state
    hand = "" if state.hands == "both" else f", {state.hands} hand,"
    return Outcome(
        True, f"Back in {quoted(title)}: {state.selection}{hand} at tempo {state.tempo_multiplier:.0%}."
    )


def _put_on_the_stand(exercise: Score, at_hand: Resources, is_song: bool = False) -> Outcome:
    before, library, notebook = at_hand.state, at_hand.library, at_hand.notebook
    if before.activity == "practice" or before.routine:
        raise BadInput("That cannot be done during practice. Stop the session first, or let it end.")
    kept = library.add_for_this_run(exercise) if notebook.of_a_guest else library.add_own(exercise, True)
    at_hand.open(kept)
    state = at_hand.state
    facts = [
        f"Loaded {quoted(kept.title)}, {state.selection} in {kept.bars[0].meter}, "
        f"still at tempo {state.tempo_multiplier:.0%} ({state.beats_per_minute:.0f} beats a minute): "
        f"{notes_in_brief(state.song)}.",
        *hands_put_back(before, state),
        *counting_in_words(kept.bar_names),
    ]
    if kept.piece != before.song.piece and kept.exercise_by:
        place = places.keep_way_back(kept.title, kept.piece, is_song, before, notebook.learner)
        facts.append(f"ReturnToSong leads back to {quoted(place.song)}.")
    return Outcome(True, " ".join(facts))


def _setting(at_hand: Resources) -> Setting:
    state = at_hand.state
    song, bar = state.song, state.song.bar(state.segment.first_bar)
    fifths = song.fifths_at(bar.start_quarters)
    left_hand = all(note.hand == LEFT for note in state.passage().notes)
    return Setting(
        state.wind, state.keyboard, fifths, bar.meter, song.tempo_at(bar.start_quarters), left_hand
    )


def _one_hands_notes(at_hand: Resources) -> list[Note]:
    """Of the selection: the right hand's, unless only the left plays."""
    state = at_hand.state
    notes = [note for note in state.song.notes_in(state.segment, state.trim) if is_essential(note.marks)]
    for staff in STAVES_OF[state.hands]:
        if its := [note for note in notes if note.staff == staff]:
            return top_line(its)
    raise BadInput(f"There is nothing to make it from in {state.selection}. Choose other bars or hands.")


def _failing_change(at_hand: Resources) -> tuple[int, ...]:
    takes = takes_of_the_song(at_hand, _TAKES_SEARCHED_FOR_A_CHANGE)
    return next((each.pitches for take in takes for each in take.review.patterns if each.pitches), ())


def _pitches_in(text: str) -> list[int]:
    names = [name for name in text.replace(",", " ").split() if name != "to"]
    pitches = [pitch for name in names if (pitch := read_pitch(name)) is not None]
    if len(pitches) < len(names):
        raise BadInput(f"{text!r} is no list of notes. Write each with its octave, as in G4 C5.")
    return pitches
