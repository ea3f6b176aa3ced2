import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.rig.research import protocol
from music_machine.rig.research.files import ResearchRig, read_research_rig
from music_machine.rig.research.research_board import ResearchBoard
from songs.errors import BadInput
from tests.support.research_boards import Firmware

C_RING = "109\t79\t106\t78\t107\t107\n91\t98\t93\t92\t92\t89\n69\t116\t69\t102\t84\t75\n"


def test_the_listed_vectors():
    stream = "48474C 48462E 46335F 522E20 4E2068 4E2142 4C2022576869"
    decoder = protocol.StreamDecoder()
    assert [message for byte in bytes.fromhex(stream) for message in decoder.feed(bytes([byte]))] == [
        protocol.Hello("left"),
        protocol.Hello("flute"),
        protocol.Finger(3, True),
        protocol.Ready(),
        protocol.Note(72),
        protocol.Note(129),
        protocol.Log("W", "hi"),
    ]
    sent = (
        protocol.jump(0, 80),
        protocol.jump(4, 130),
        protocol.glide(5, 90, 13),
        protocol.FLUTE_TOUCH_THRESHOLD,
    )
    assert [data.hex().upper() for data in sent] == ["534C320151", "5352330204", "445234015B3D", "430C"]
    answer = protocol.answer_to_ping(bytes.fromhex("5407000000C4090000"), 12_345_000)
    assert answer == bytes.fromhex("5407000000A85EBC0000000000")
    assert [protocol.answer_to_ping(bytes.fromhex(breath), 0) for breath in ("5340", "537F", "5301")] == [
        None
    ] * 3


@pytest.mark.parametrize(
    ("role", "way", "data"),
    [
        ("left", "stream", "0D"),
        ("left", "stream", "72"),
        ("left", "stream", "430C"),
        ("left", "stream", "534C320151"),
        ("left", "datagram", "534C3201"),
        ("left", "datagram", "534C350151"),
        ("left", "datagram", "534C320237"),
        ("flute", "datagram", "534C320151"),
        ("flute", "stream", "57"),
        ("flute", "stream", "4105"),
        ("flute", "stream", "4F7448"),
        ("flute", "stream", "4C58"),
        ("flute", "stream", "4E4D404B4C00000000006648"),
    ],
)
def test_the_simulator_halts_on_what_halts_a_board(role, way, data):
    firmware = Firmware(role)
    firmware.stream(b"B")
    assert not firmware.halted
    getattr(firmware, way)(bytes.fromhex(data))
    assert firmware.halted


@given(st.binary(max_size=60))
def test_any_stream_is_read_or_refused(data):
    try:
        assert all(isinstance(m, protocol.Message) for m in protocol.StreamDecoder().feed(data))
    except protocol.NotABoard:
        assert len(data) >= 3


class Wireless:
    def __init__(self, role, rig=None, loses=lambda: False):
        self.firmware, self.played, self.now_s = Firmware(role), [], 0.0

        def send(datagram):
            return loses() or self.firmware.datagram(datagram)

        self.board = ResearchBoard(
            "", role, rig or ResearchRig(), self.firmware.stream, send, self.played.append, 0
        )
        self.run(0.6)
        self.board.resume()

    def run(self, seconds):
        for _ in range(round(seconds / 0.005)):
            self.now_s += 0.005
            self.board.advance(self.now_s)


@pytest.mark.parametrize("seed", range(10))
def test_nothing_halts_a_glove_and_releases_get_through_heavy_loss(seed):
    rng = random.Random(seed)
    extreme = ResearchRig((180, 0, 135) * 2, (140, 40, 95) * 2, (100, 80, 55) * 2, frozenset({(3, 180)}), 78)
    wireless = Wireless("right", extreme, lambda: rng.random() < 0.3)
    for _ in range(50):
        wireless.board.push({rng.randrange(3, 6): rng.randint(-127, 127)}, wireless.now_s + rng.random() / 5)
        wireless.run(0.05)
    rng.choice((wireless.board.relax, wireless.board.stop))()
    wireless.run(0.45)
    assert wireless.firmware.angles == [140, 40, 95] and not wireless.firmware.halted


def test_the_host_limits_the_hold_and_keeps_a_stop():
    wireless, angles = Wireless("left"), []
    for _ in range(55):
        wireless.board.push({0: 100})
        wireless.run(0.1)
        angles.append(wireless.firmware.angles[0])
    assert set(angles[:39]) == {94} and set(angles[41:49]) == {90} and angles[-1] == 94
    wireless.board.stop()
    wireless.board.push({0: 100})
    wireless.run(0.1)
    assert wireless.firmware.angles == [90] * 3


def test_a_repeated_pitch_is_a_new_note_unless_a_finger_caused_it():
    wireless = Wireless("flute")
    for message in protocol.StreamDecoder().feed(b"N hF5_N hN hN!B"):
        wireless.board.receive(message, 1.0)
    notes = [note for note in wireless.played if isinstance(note, NoteOn | NoteOff)]
    assert notes == [NoteOn(0.8, 72), NoteOff(0.8, 72)] * 2 and wireless.firmware.threshold == 600


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_a_calibration_folder_is_read_however_it_was_saved(tmp_path, encoding, newline):
    files = {
        "active.config": C_RING.replace("109", "109.0") + "\n",
        "active.seizure": "109\n0 4\n110\n0\n\n",
        "constants.txt": "a comment\nTITLE=C-Ring\nParameter.Hint.slow=20\nParameter.Hint.weak = 6\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding, newline=newline)
    rig = read_research_rig(tmp_path)
    assert [rig.angle(0, level) for level in (100, 0, -100, -60)] == [111, 91, 69, 78]
    assert rig.angle(3, -60) == 96 and rig.slow_ms_per_degree == 20


@pytest.mark.parametrize("constants", ["", "A remark \n\nTITLE=Gloves\nParameter.Hint.slow=13\n"])
def test_the_papers_gloves_have_an_empty_file_of_forbidden_angles(tmp_path, constants):
    rows = [[100] * 3 + [80] * 3, [90] * 6, [80] * 3 + [100] * 3]
    (tmp_path / "active.config").write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    (tmp_path / "active.seizure").touch()
    (tmp_path / "constants.txt").write_text(constants)
    rig = read_research_rig(tmp_path)
    assert [[rig.angle(finger, level) for finger in range(6)] for level in (100, 0, -100)] == rows
    assert rig.slow_ms_per_degree == 13


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("active.config", C_RING.replace("109", "190"), "0 to 180"),
        ("active.config", C_RING.replace("109", "170"), "over 45 degrees"),
        ("active.config", C_RING.replace("109", "80"), "same side"),
        ("active.config", C_RING.replace("109", "-9"), "Line 1"),
        ("active.config", "", "empty"),
        ("active.config", "90 90", "three rows"),
        ("active.seizure", "100\n7\n", "0 to 5"),
        ("constants.txt", "Parameter.Hint.slow=79", "0 to 78"),
    ],
)
def test_a_wrong_file_is_named_with_its_fault(tmp_path, name, text, complaint):
    (tmp_path / "active.config").write_text(C_RING)
    (tmp_path / name).write_text(text)
    with pytest.raises(BadInput, match=f"{name}: .*{complaint}"):
        read_research_rig(tmp_path)
