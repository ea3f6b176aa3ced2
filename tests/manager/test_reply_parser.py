import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from manager.reply.parser import ReplyParser, Thought
from manager.teachers.interface import Call, Speech


def parse(pieces):
    parser = ReplyParser()
    return [part for piece in pieces for part in parser.feed(piece)] + parser.finish(), parser


def every_cutting(text):
    return [[text], list(text), *([text[:cut], text[cut:]] for cut in range(len(text)))]


@pytest.mark.parametrize(
    "thought",
    ['"""Hm. Slow."""', "“““Hm. Slow.”””", '“""Hm. Slow."””', "'''Hm. Slow.'''", "<think>Hm. Slow.</think>"],
)
def test_a_thought_is_never_spoken_wherever_the_stream_is_cut(thought):
    for pieces in every_cutting(f'Play "F#".{thought}Good. Go'):
        assert parse(pieces)[0] == [Speech('Play "F#".'), Thought("Hm. Slow."), Speech("Good."), Speech("Go")]


@pytest.mark.parametrize(
    "markup",
    [
        '<tool_call>{"name": "SelectSegment", "arguments": {"begin": 3, "end": 6}}</tool_call>',
        '<tool_call>[{"name": "SelectSegment", "arguments": {"begin": 3, "end": 6}}]</tool_call>',
        '<function=SelectSegment>{"begin": 3, "end": 6}</function>',
        "<tool_call>\n<function=SelectSegment>\n<parameter=begin>\n3\n</parameter><parameter=end>6</parameter>"
        "</function></tool_call>",
        '[TOOL_CALLS][{"name": "SelectSegment", "arguments": {"begin": 3, "end": 6}}]',
        '[TOOL_CALLS]SelectSegment[ARGS]{"begin": 3, "end": 6}',
        '<|python_tag|>{"name": "SelectSegment", "parameters": {"begin": 3, "end": 6}}',
        '```json\n{"function": {"name": "SelectSegment", "arguments": "{\\"begin\\":3,\\"end\\":6}"}}\n```',
        '[\n{\n "name": "SelectSegment", "arguments": {"begin": 3, "end": 6}}\n]',
        "SelectSegment(3, end=6)",
        'functions.SelectSegment({"begin": 3, "end": 6})',
    ],
)
def test_a_call_written_as_markup_is_a_call_and_never_spoken(markup):
    for pieces in every_cutting(f"Let us narrow it. {markup}"):
        speech, call = parse(pieces)[0]
        assert speech == Speech("Let us narrow it.")
        assert (call.name, json.loads(call.arguments)) == ("SelectSegment", {"begin": 3, "end": 6})


def test_cut_off_markup_goes_on_as_a_broken_call():
    (call,) = parse(['<tool_call>{"name": "ModifyTempo", "arguments": {"tempo_mul'])[0]
    assert isinstance(call, Call) and call.name == "ModifyTempo"


def test_an_unclosed_thought_is_flagged_and_unspoken():
    parts, parser = parse(['Hello. """She is weak. Say so.'])
    assert (parts, parser.unclosed_thought) == ([Speech("Hello."), Thought("She is weak. Say so.")], True)


def test_a_sentence_comes_out_before_the_reply_ends():
    assert ReplyParser().feed("**Well** done! Now at 0.") == [Speech("Well done!")]


@given(
    st.lists(
        st.sampled_from(['"', "”", "'", ". ", "a", "\n", "{", "}", "<think>", "</think>", "`", "Wait(", ")"])
    )
)
def test_the_cutting_never_matters(pieces):
    def words(parts):
        return [
            "".join(p.text for p in parts if isinstance(p, kind)).replace(" ", "")
            for kind in (Speech, Thought)
        ]

    assert words(parse(pieces)[0]) == words(parse(["".join(pieces)])[0])
