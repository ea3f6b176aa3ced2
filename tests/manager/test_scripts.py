import json
import re

import pytest

from manager.context.news import Heard
from manager.dialogue.actions import Draft, VoiceBegan
from manager.dialogue.speech_output import TextOnlySpeech
from manager.journal.reading import recording_of
from manager.replay.verify import verify
from manager.script.director import Director
from manager.script.opening import demos
from manager.script.prompt import prompt_for
from manager.script.recorded import script_of
from manager.script.research import parse_research_script
from manager.script.show import rehearse, write_beats
from manager.script.text import parse_script
from manager.simulated.slips import take_with
from manager.teachers.coach.coach import Coach
from manager.teachers.gpt import GptTeacher
from manager.teachers.server import Server
from manager.workshop.virtual import VirtualWorkshop
from music_machine.commands import InterruptSession, SetVolume
from songs.errors import BadInput
from songs.score import Segment
from tests.support.model_server import ModelServer, call, text

HEAD = "fipple script: 1\n"
SCRIPT = f"""{HEAD}song: Mary Had
teacher: Hello, __NAME__. Listen: what shall we play?
hint: Smile.
learner: Could we try Ode to Joy today?
thinks: Keep it short.
teacher: Of course, here
  it is.
call: LoadSong("ode to joy")
call: SelectSegment(begin=1, end=8)
call: DefineHapticPreset(name="mine", guide=["every_note"], fingers=[0])
call: SetHapticMode(mode="mine")
learner: Slower, please.
call: ModifyTempo(tempo_multiplier=0.7)
call: StartSession()
plays: wrong in bar 2
teacher: Bar two had a slip.
"""


class Stage(VirtualWorkshop):
    def __init__(self, library, script=SCRIPT, live=None, pace=None, speech=None):
        script = parse_script(script) if isinstance(script, str) else script
        show = rehearse(script, "Ann", library)
        self.director = Director(show, live or Coach("Ann", library), pace)
        super().__init__(
            self.director,
            "Ann",
            show.beats[0].state,
            library,
            speech=speech,
            input_filter=self.director,
            player=lambda state: take_with(self.director.plays or (), state),
        )
        self.workshop.settle()

    def do(self, action, *arguments, then_s=1.0):
        action(*arguments)
        self.workshop.catch_up()
        for _ in range(round(then_s * 4)):
            self.machine.run_until(self.machine.now_s() + 0.25)
            self.workshop.inbox.post(lambda _: None)
            self.workshop.catch_up()

    def press(self, times=1):
        for _ in range(times):
            self.do(self.director.advance)

    @property
    def rows(self):
        return [line.to_json() for line in self.lines]

    def of(self, event, field="text"):
        return [row[field] for row in self.rows if row["event"] == event]

    @property
    def settings(self):
        state = self.machine.state
        return state.song.title, state.segment, state.mode, state.tempo_multiplier, state.activity


def unattended(library, script):
    return Stage(library, script, pace=lambda _: 0)


def test_a_show_waits_for_each_cue_and_goes_on_by_itself_after_music(library):
    stage = Stage(library)
    stage.do(lambda: None, then_s=300)
    assert stage.of("speech") == []
    stage.press()
    prompt = prompt_for(stage.director, stage.machine.state)
    assert (prompt.words, prompt.hints, prompt.now) == ("Could we try Ode to Joy today?", ("Smile.",), True)
    stage.press(2)
    assert stage.settings == ("Ode to Joy", Segment(1, 8), "mine", 0.7, "practice")
    assert prompt_for(stage.director, stage.machine.state).hints == ("Play one wrong note in bar 2.",)
    stage.do(stage.director.advance, False)
    assert stage.machine.state.activity == "practice"
    stage.workshop.settle()
    assert stage.of("speech") == [
        "Hello, Ann. Listen: what shall we play?",
        "Of course, here it is.",
        "Bar two had a slip.",
    ]
    assert stage.of("thought") == ["Keep it short."] and all(stage.of("call", "ok"))
    assert re.findall(r"Bar \d", stage.of("practice_ended", "report")[0]) == ["Bar 2"]


def test_the_actors_own_words_advance_it_and_the_audience_does_not(library):
    stage = Stage(library, speech=TextOnlySpeech(20))
    stage.do(stage.director.advance, then_s=0.5)
    for noise in (VoiceBegan(cuts_in=True, frees_gloves=True), Draft("Ha ha"), Heard("Ha ha, look at that")):
        stage.do(stage.workshop.inbox.post, noise, then_s=0.25)
    stage.do(stage.workshop.inbox.post, Heard("Is the mic on?"), then_s=3)
    assert (stage.director.position, stage.of("heard"), stage.of("call", "ok")) == (1, [], [True, True])
    stage.do(stage.workshop.inbox.post, Heard("can we try ode to joy"), then_s=3)
    assert stage.of("heard") == ["can we try ode to joy"] and stage.settings[0] == "Ode to Joy"


def test_pain_stops_a_show_like_any_lesson(library):
    stage = Stage(library)
    stage.press(3)
    stage.do(stage.workshop.inbox.post, Draft("Ouch"))
    assert (stage.machine.state.activity, stage.machine.state.strength_allowed) == ("idle", 0.7)
    assert "Bar two had a slip." not in stage.of("speech")


def test_an_early_press_is_kept_and_a_double_press_counts_once(library):
    stage = Stage(library, speech=TextOnlySpeech(10))
    stage.do(stage.director.advance, then_s=0.25)
    stage.do(stage.director.advance, then_s=6)
    assert stage.director.position == 1
    stage.do(stage.director.advance, then_s=1)
    stage.do(stage.director.advance, then_s=3)
    assert stage.settings == ("Ode to Joy", Segment(1, 8), "mine", 0.7, "practice")


def test_skipping_and_going_back_keep_the_machine_right(library):
    stage = Stage(library)
    stage.do(stage.workshop.inbox.do_by_hand, SetVolume(channel="speech", volume=0.3))
    stage.do(stage.director.jump, 3)
    assert stage.settings == ("Ode to Joy", Segment(1, 8), "mine", 0.7, "idle") and not stage.of("speech")
    stage.do(stage.director.jump, -1)
    stage.press()
    assert stage.settings[-2:] == (0.7, "practice")
    stage.do(stage.director.jump, -2)
    assert stage.settings == ("Mary Had a Little Lamb", Segment(1, 8), "off", 1.0, "idle")
    assert stage.machine.state.levels["speech"].volume == 0.3
    assert verify(recording_of("\n".join(map(json.dumps, stage.rows)))).differences == []


def test_escape_cuts_a_line_off_but_its_calls_take_effect(library):
    stage = Stage(library)
    stage.press()
    stage.workshop.mouth = TextOnlySpeech(5)
    stage.press()
    stage.do(stage.workshop.inbox.do_by_hand, InterruptSession())
    assert stage.settings == ("Ode to Joy", Segment(1, 8), "mine", 1.0, "idle")


def test_the_live_teacher_takes_over_with_the_history_and_hands_back(library):
    with ModelServer([text("I am live.") + call("Wait")]) as server:
        stage = Stage(library, live=GptTeacher(Server("test", server.url, "")))
        stage.press(2)
        stage.do(stage.director.hand_over)
        stage.do(stage.workshop.inbox.say, "Anything at all")
    history = json.dumps(server.requests[0]["messages"])
    assert all(
        part in history for part in ("Hello, Ann", "Could we try", "Keep it short", "Selected bars 1-8")
    )
    assert stage.of("speech")[-1] == "I am live." and stage.of("heard")[-1] == "Anything at all"
    stage.do(stage.director.hand_over)
    stage.press()
    assert stage.of("teacher", "teacher") == ["test", "Script"] and stage.settings[-1] == "practice"


def test_more_calls_than_a_reply_holds_all_run(library):
    calls = "".join(f"call: ModifyTempo({0.5 + n / 100})\n" for n in range(50))
    stage = unattended(library, f"{HEAD}{calls}teacher: Done.")
    assert stage.machine.state.tempo_multiplier == 0.99 and stage.of("speech") == ["Done."]


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        ("teacher Hello", "Line 2: .* no keyword"),
        ("\n# note\ncall: Dance()", "Line 4: There is no function"),
        ("teacher: Hi\ncall: SelectSegment(1, 9)", "Line 3: There is no bar 9"),
        ("call: SelectSegment(1, 2, 3, 4, 5)", "Line 2: argument 5"),
        ("call: ModifyTempo(70)", "Line 2: tempo_multiplier.*0.8"),
        ("call: LoadSong(__import__('os'))", "Line 2: The arguments cannot be read"),
        ('call: SetHapticMode("mine")', "Line 2: There is no mode"),
        ("song: Nothing Like It At All", "Line 2: No song"),
        ("wait: end", "Line 2: Nothing that this could wait for"),
        ("call: StartSession\nplays: badly", "Line 3: .* not a way to play"),
        ("call: StartSession\nplays: late in bar 7", "Line 3: Bar 7 is not part"),
        ('call: SetHapticMode("free_adaptive")\ncall: StartSession\nplays: late', "Line 4: The music waits"),
        ("call: StartSession\nwait: report", "Line 3: This take gives no"),
        ("teacher: Hi\n  cal: StartSession()", "Line 3: 'cal' looks like"),
        ("call: StartSession()  # go", "Line 2: .* line of its own"),
        ("learner:", "Line 2: Nothing follows"),
        ("teacher (guessed): Hi", "Line 2: There is no mark"),
        ("teacher: " + "a " * 3000, "Line 2: It is over"),
    ],
    ids=lambda value: value[:24],
)
def test_an_error_is_found_before_the_show_with_its_line(library, lines, complaint):
    with pytest.raises(BadInput, match=complaint):
        rehearse(parse_script(HEAD + lines), "Ann", library)


def assistant(content, name=None, **arguments):
    made = {"function_call": {"name": name, "arguments": json.dumps(arguments)}} if name else {}
    return {"role": "assistant", "content": content, **made}


def user(content, **more):
    return {"role": "user", "content": content, **more}


def test_a_research_script_plays_as_it_is(library):
    messages = [
        assistant('"""Greet __NAME__."""\nHi __NAME__, I give gui__NAME__ce.', "wait"),
        user('__NAME__ says: "Hello!"', hint="Wave."),
        assistant(None, "load_song", song_title="salley gardens"),
        assistant(None, "set_haptic_mode", mode="fixed-tempo adaptive"),
        assistant(None, "set_visual_feedback", state=False),
        assistant("Go.", "start_session"),
        assistant('"""I wait."""', "wait"),
        user("__NAME__ just played bar 1 to bar 4. There are 12 more bars ahead."),
        assistant("Slower now.", "modify_tempo", tempo_multiplier=70),
        assistant(None, "select_segment", segment_begin=13, segment_end=20),
        assistant(None, "play_reference_audio"),
        user("The reference audio has finished playing."),
        user('__NAME__ said: "Never heard"', skip_during_script=True),
        assistant(None, "start_session"),
        user('In the middle of the Practice Session, __NAME__ says: "Wait!"'),
        assistant(None, "interrupt_session"),
        assistant("Bye.", "select_segment", segment_begin=5, segment_end=-1),
    ]
    script = parse_research_script(json.dumps(messages, indent=4), library)
    stage = unattended(library, script)
    assert stage.of("speech") == ["Hi Ann, I give guidance.", "Go.", "Slower now.", "Bye."]
    assert stage.of("heard") == ["Hello!", "Wait!"] and all(stage.of("call", "ok"))
    assert stage.of("practice_ended", "completed") == [False, False]
    assert stage.of("reference_ended", "completed") == [True]
    assert stage.settings == ("Salley Gardens", Segment(5, 16), "fixed_adaptive", 0.7, "idle")
    assert not stage.machine.state.overlay and "bars 13-16" in script.warnings[0]


@pytest.mark.parametrize(
    "faulty",
    [
        assistant("x", "dance"),
        assistant("x", "modify_tempo", tempo_multiplier=0.7),
        assistant("x", "select_segment", segment_begin=1, segment_end=99),
        assistant('"""never closed'),
        {"role": "assistant", "function_call": {"name": "wait", "arguments": "{"}},
        {"role": "assistant", "content": ["x"]},
        7,
    ],
)
def test_an_error_in_a_research_script_has_its_line(library, faulty):
    with pytest.raises(BadInput, match=r"^Line 4: "):
        source = f"[\n{json.dumps(assistant('Hi, you.'))} ,\n\n{json.dumps(faulty)}]"
        rehearse(parse_research_script(source, library), "Ann", library)


@pytest.mark.parametrize(
    ("name", "last_rating"),
    [("first-lesson", 5), ("struggling-learner", 5), ("new-preset", 5), ("finger-change", 4.4)],
)
def test_a_demo_runs_by_itself_and_its_journal_becomes_the_same_show(library, name, last_rating):
    stage = unattended(library, demos()[name])
    assert "language model" in parse_script(demos()[name]).heading("made")
    assert stage.director.awaited is None and all(stage.of("call", "ok"))
    assert stage.of("practice_ended", "rating")[-1] == last_rating > min(stage.of("practice_ended", "rating"))
    script = script_of(recording_of("\n".join(map(json.dumps, stage.rows))))
    written = f"{HEAD}song: {script.heading('song')}\n{write_beats(rehearse(script, 'Ann', library).beats)}"
    again = unattended(library, written)
    for event, field in (("speech", "text"), ("heard", "text"), ("practice_ended", "report")):
        assert again.of(event, field) == stage.of(event, field)
