"""How the coach uses what is known of the learner."""

from functools import partial
from typing import Any

from learner import paths
from learner.drills import Drill
from learner.progress import LastTime
from learner.recollection import Recollection
from learner.takes import is_good
from manager.functions.calls import (
    LoadPlanLesson,
    LoadSightReading,
    MakePlan,
    Remember,
    SetInstrument,
    StartLadder,
    StartLesson,
    StartRoutine,
)
from manager.teachers.coach import levers, remedies
from manager.teachers.coach.hearing.exercises import Exercise
from manager.teachers.coach.hearing.titles import with_stand_ins
from manager.teachers.coach.lesson import Lesson, how_to_play
from manager.teachers.coach.turn import Turn
from music_machine.commands import FASTEST_TEMPO, PlayReference
from music_machine.events import RoutineEnded
from music_machine.judging.review import Review
from music_machine.state import Instrument, label_of
from songs.errors import BadInput
from songs.library import Library

_ROUTINES = {
    "echo": "I play two bars, and you play them back.",
    "fading_help": "Each good take will have a little less help than the last.",
    "loop": "We will go round and round, until you say stop.",
    "vanishing_score": "Your marks will go first, and then the score itself.",
}
_LONGEST_QUOTE = 240
_LADDER_FROM = 0.75
_WENT_WELL, _A_STEP = 4.5, 0.3


class CoachMemory:
    """The coach's use of earlier workshops: what it recalls, suggests and notes down."""

    def __init__(self, lesson: Lesson, library: Library) -> None:
        self.known: Recollection | None = None
        self._lesson = lesson
        self._library = library
        self._finished: set[str] = set()
        self._has_plan = False

    def know(self, known: Recollection | None) -> None:
        self.known, self._finished = known, {*(known.finished_lessons if known else ())}
        self._has_plan = bool(known and known.plan)

    def welcome(self, turn: Turn, known: Recollection, song_chosen: bool) -> None:
        """It may leave the question open, for the usual one."""
        if not turn.here.child:
            self._recall(turn, briefly=True)
        drill = (
            known.drill
            if known.drill and (not song_chosen or known.drill.song == turn.state.song.title)
            else None
        )
        open_song = not song_chosen or turn.state.song.title in self._finished
        on_the_path = open_song and known.finished_lessons and known.next_lesson
        if known.ladder and not song_chosen:
            turn.say(f"Your speed ladder is waiting: {known.ladder}.")
            self._lesson.ask(turn, "Shall we climb on?", partial(self._climb, arguments={"resume": True}))
        elif not song_chosen and (title := self._song_of_the_goal(known)):
            turn.say(f"You wanted to learn {title}.")
            self._lesson.offer_song(turn, title)
        elif (
            on_the_path
            and not (drill and drill.song not in self._finished)
            and (following := paths.lesson_called(known.next_lesson))
        ):
            self._lesson.ask(
                turn,
                f"Shall we go on with {following.title}?",
                partial(self._teach, number=following.number, path=following.path),
            )
        elif drill:
            self._offer(turn, drill)
        elif known.latest and not song_chosen:
            song, instrument = known.latest
            self._lesson.ask(
                turn,
                f"Shall we go on with {song}, or will you name another song?",
                partial(self._go_on, song=song, instrument=instrument),
            )
        elif not (known.takes or song_chosen) and paths.path_for(turn.state.instrument):
            turn.say("To learn from the very first note, say: first lesson.")

    def _song_of_the_goal(self, known: Recollection) -> str | None:
        """While its day has not passed, and they have not got under way with it."""
        words, by = known.goal or ("", None)
        if by and by.isoformat() < known.today:
            return None
        named = with_stand_ins(words.casefold(), self._library, self._library.entries)[1]
        entry = next((entry for title in named for entry in self._library.search(title)), None)
        if not entry or (known.latest and known.latest[0] == entry.title):
            return None
        return None if self._library.find(entry.title).piece in known.pieces_under_way else entry.title

    def answer(self, turn: Turn, exercise: Exercise) -> None:
        match exercise.wish:
            case "recall" if self.known:
                self._recall(turn, briefly=False)
            case "recall":
                turn.say(
                    "You are a guest, so I keep nothing from one day to the next. "
                    "Start Fipple with your name to change that."
                )
            case "remember":
                turn.call(Remember(**exercise.arguments))
                turn.say("I have noted that." if self.known else "I will keep that in mind today.")
            case "drill" if self.known and self.known.drill and not self._lesson.last_review:
                self._offer(turn, self.known.drill)
            case "drill":
                self._lesson.ask(
                    turn,
                    f"Let us make {turn.named(turn.state.segment, goes_on=True)} secure. Ready?",
                    self._lesson.start,
                )
            case "ladder":
                self._climb(turn, exercise.arguments)
            case "newcomer":
                way = "sign out" if turn.here.in_a_browser else "press Learner"
                turn.say(f"To change who is playing, {way}.")
            case "my_plan" if self._has_plan:
                self._follow_plan(turn)
            case "my_plan":
                self.offer_plan(turn)
            case "next_lesson" if self._has_plan and not paths.lesson_meant(
                turn.state.song.title, self._library
            ):
                self._follow_plan(turn)
            case "next_lesson" if drill := self._own_course(turn):
                self._offer(turn, drill)
            case "lesson" | "next_lesson":
                self._teach(turn, exercise.arguments.get("number"))
            case "sight_reading":
                turn.call(LoadSightReading())
                turn.say("Here is a phrase that you have never seen. Read it through silently first.")
                self._lesson.ask(turn, "Ready?", self._read_at_sight)
            case "plan" if not turn.here.surroundings.writes_files:
                turn.say("I cannot write a plan here.")
            case "plan":
                turn.call(MakePlan())
                self._has_plan = True
                turn.say(
                    f"I am breaking {turn.state.song.title} into lessons. The screen shows where they are."
                )
            case "finger_change" | "rhythm" | "long_notes" | "scale" as kind:
                self._lesson.set_exercise(turn, kind)
            case "any_exercise":
                review = self._lesson.last_review
                self._lesson.set_exercise(turn, (remedies.remedy_for(review) if review else None) or "scale")
            case "back_to_the_song":
                self._lesson.return_to_song(turn)
            case "feel_it":
                remedies.let_them_feel(turn)
            case "my_take" if turn.state.song.piece in self._lesson.pieces_played:
                remedies.play_their_take(turn)
            case "my_take":
                turn.say("Play it once first, and I will play it back to you.")
            case routine:
                self._run(turn, routine)

    def offer_plan(self, turn: Turn) -> None:
        if not self._has_plan:
            turn.say("You have no plan under way.")
            make = partial(self.answer, exercise=Exercise("plan"))
            self._lesson.ask(turn, f"Shall I make one for {turn.state.song.title}?", make)
            return
        turn.say(f"You have a plan for {(self.known and self.known.plan) or turn.state.song.title}.")
        self._lesson.ask(turn, "Shall we take its next lesson?", self._follow_plan)

    def respond(self, turn: Turn, ended: RoutineEnded) -> None:
        if not turn.here.child:
            turn.say(ended.text)
        elif ended.ladder:
            turn.say("You climbed to the top!" if ended.passed else "That is enough climbing for now.")
        lesson = paths.lesson_meant(turn.state.song.title, self._library) if ended.name == "lesson" else None
        review = self._lesson.last_review
        if lesson and ended.passed and review and not review.coverage.proves_timing:
            turn.say(
                "That went well. Measure the sound delay, so that your timing counts, and play it again."
            )
        elif lesson and ended.passed and review and _finishes(review, lesson):
            self._finished.add(lesson.title)
            turn.say("That lesson is finished. Well done!")
            if following := next(
                (n for n in paths.path_for(lesson.path) if n.title not in self._finished), None
            ):
                self._lesson.ask(
                    turn,
                    f"Shall we go on to {following.title}?",
                    partial(self._teach, number=following.number),
                )
            else:
                turn.say("And so is the whole path, so you are ready for songs.")
                self._lesson.suggest_song(turn, self._lesson.songs_for(turn))
        elif lesson:
            self._lesson.ask(
                turn, "Shall we try that lesson again?", partial(self._teach, number=lesson.number)
            )
        elif ended.passed:
            self._lesson.ask(turn, "Well done! Shall we move on?", self._lesson.move_on)
        else:
            again = (
                partial(self._climb, arguments={}) if ended.ladder else partial(self._run, name=ended.name)
            )
            self._lesson.ask(turn, "Shall we go again?", again)

    def _follow_plan(self, turn: Turn) -> None:
        turn.call(LoadPlanLesson())
        self._lesson.forget_song()
        self._lesson.mode_chosen = True
        turn.say(
            "Here is the next lesson of your plan. "
            "A good take with the metronome and no help finishes it. Listen first."
        )
        turn.music = PlayReference()

    def _own_course(self, turn: Turn) -> Drill | None:
        """For somebody who plays another instrument, rather than this lesson path."""
        drill = self.known.drill if self.known and not (self._finished or self._lesson.last_review) else None
        return drill if drill and drill.instrument != turn.state.instrument else None

    def _recall(self, turn: Turn, briefly: bool) -> None:
        known = self.known
        assert known
        if turn.here.child:
            self._recall_for_a_child(turn, known)
            return
        if last := known.last_time:
            turn.say(f"Last time you played {last.song}, {last.what}, and {_how_it_went(last)}.")
            for remark in () if briefly else known.last_remarks[:1]:
                turn.say(remark)
        elif known.latest:
            turn.say(f"Last time you played {known.latest[0]}.")
        elif not (briefly or known.takes):
            turn.say("You had not played for me before today.")
        for lead, text in (
            ("Your teacher asks:", known.instructions),
            ("Your teacher has set", known.assignments[0] if known.assignments else ""),
            ("My note says:", known.workshops[0].carry_forward if known.workshops else ""),
            ("Your goal:", "" if briefly else known.goals),
            ("You prefer:", "" if briefly else known.preferences),
        ):
            if text:
                turn.say(f"{lead} {text[:_LONGEST_QUOTE].rstrip('.')}.")
        if known.takes and not briefly:
            turn.say(f"Takes so far: {known.takes}. Bars mastered with no help: {known.bars_mastered}.")

    def _recall_for_a_child(self, turn: Turn, known: Recollection) -> None:
        turn.say(
            f"Last time you played {known.latest[0]}."
            if known.latest and known.takes
            else "This is our first day."
        )
        if known.bars_mastered:
            bars = "a bar" if known.bars_mastered == 1 else f"{known.bars_mastered} bars"
            turn.say(f"You can play {bars} all by yourself!")

    def _offer(self, turn: Turn, drill: Drill) -> None:
        where = f" on the {label_of(drill.instrument)}" if drill.instrument != turn.state.instrument else ""
        turn.say(f"I suggest {drill.where} of {drill.song}{where}, as {drill.reason}.")
        self._lesson.ask(turn, "Shall we?", partial(self._drill, drill=drill))

    def _drill(self, turn: Turn, drill: Drill) -> None:
        self._sit_at(turn, drill.instrument)
        if drill.song != turn.state.song.title and not self._lesson.open_song(turn, drill.song):
            return
        if not self._lesson.drill(turn, drill.bars):
            self._lesson.ask_ready(turn)
            return
        self._lesson.mode_chosen, self._lesson.passage = (
            True,
            levers.passage_around(turn.state.song, drill.bars),
        )
        if drill.hands != turn.state.hands:
            levers.set_hands(turn, drill.hands)
        levers.choose_mode(turn, drill.mode)
        if drill.tempo != turn.state.tempo_multiplier:
            levers.set_tempo(turn, drill.tempo)
        if drill.routine:
            self._run(turn, drill.routine)
        else:
            self._lesson.demonstrate(turn)

    def _go_on(self, turn: Turn, song: str, instrument: Instrument) -> None:
        self._sit_at(turn, instrument)
        if song == turn.state.song.title or self._lesson.open_song(turn, song):
            self._lesson.mode_chosen = True
            self._lesson.ask_ready(turn)

    def _sit_at(self, turn: Turn, instrument: Instrument) -> None:
        if instrument != turn.state.instrument:
            turn.load(self._library.find(turn.state.song.title), SetInstrument(instrument=instrument))
            self._lesson.change_instrument()

    def _teach(self, turn: Turn, number: int | None, path: Instrument | None = None) -> None:
        if path and paths.path_for(path) is not paths.path_for(turn.state.instrument):
            self._sit_at(turn, path)
        try:
            lesson = paths.lesson_on(turn.state.instrument, number, self._finished)
        except BadInput as problem:
            turn.say(str(problem))
            return
        if not _is_within_limits(turn, {"free_adaptive", "hint"}, tempo=1):
            return
        turn.say(f"{lesson.title}. {lesson.teach} First listen. Then the music will wait for each note.")
        if lesson.number == 1:
            turn.say(how_to_play(turn))
        turn.music = StartLesson(number=lesson.number)

    def _climb(self, turn: Turn, arguments: dict[str, Any]) -> None:
        levers.keep_to_the_limits(turn)
        if (fastest := turn.limits.fastest) < FASTEST_TEMPO:
            most_bpm = fastest * turn.state.beats_per_minute / turn.state.tempo_multiplier
            arguments = {name: value for name, value in arguments.items() if name != "resume"}
            for name, usual in (("start_bpm", _LADDER_FROM * most_bpm), ("goal_bpm", most_bpm)):
                arguments[name] = min(int(most_bpm), round(arguments.get(name, usual)))
            turn.say(f"Your teacher's limit is {int(most_bpm)} beats a minute.")
        turn.say("Each take that passes takes you up a step, and two that do not take you down one.")
        turn.music = StartLadder.model_validate(arguments)

    def _run(self, turn: Turn, name: str) -> None:
        if not _is_within_limits(
            turn, {"force", "hint", "fixed_adaptive"} if name == "fading_help" else set()
        ):
            return
        levers.keep_to_the_limits(turn)
        turn.say(_ROUTINES.get(name, f"Here is your routine {name.replace('_', ' ')}."))
        turn.music = StartRoutine(name=name)

    def _read_at_sight(self, turn: Turn) -> None:
        self._lesson.mode_chosen = True
        levers.set_mode(turn, "off")
        self._lesson.start(turn)


def _how_it_went(last: LastTime) -> str:
    if not last.heard_enough:
        return "I could not hear enough of it to say how it went"
    if last.last_rating >= _WENT_WELL:
        return "it came right by the end" if last.first_rating < _WENT_WELL else "it went well"
    if last.last_rating > last.first_rating + _A_STEP:
        return "it got better as you went"
    return "there is more to do on it"


def _is_within_limits(turn: Turn, modes: set[str], tempo: float | None = None) -> bool:
    """A routine sets its own modes and tempo as it goes."""
    limits = turn.limits
    if modes and turn.here.declined_gloves and turn.state.can_wear_gloves and not limits.no_gloves:
        turn.say(f"That uses the {turn.guides}, which you did not want. Say gloves on first, if you now do.")
        return False
    if modes & limits.forbidden_modes or (tempo and limits.tempo_for(tempo) != tempo):
        turn.say("That would go beyond the tempo or the help that your teacher has set, so I will leave it.")
        return False
    return True


def _finishes(review: Review, lesson: paths.PathLesson) -> bool:
    return is_good(review.accuracy, review.coverage, lesson.song().whole, "both")
