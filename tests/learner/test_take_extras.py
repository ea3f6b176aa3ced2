import json

import pytest

from learner.store import take_extras
from learner.store.exports import export_of, read_export
from learner.store.records import TakeSound
from learner.store.school import School
from songs.errors import BadInput
from tests.support.pupils import played, workshop

SOUND = TakeSound(starts_s=-1.5, mp3=bytes(range(256)))


def with_two_takes(school):
    ann, mum = school.enrol("Ann"), school.enrol("Mum")
    workshop(ann, 0, played(), played((3,)))
    takes = [take.id for take in ann.takes()]
    for take in takes:
        ann.extras.keep_sound(take, SOUND)
        ann.extras.add_comment(take, 2, "Lovely, 小星星", mum.name, mum.id)
    return ann, mum, takes


def test_sounds_and_comments_move_with_a_learner_and_go_with_their_take(database, tmp_path):
    ann, mum, (first, second) = with_two_takes(school := School(database))
    (file := tmp_path / "ann.json").write_bytes(b"".join(export_of(ann)))
    heading, records = read_export(file)
    copy = school.take_in("Copy", heading.profile, heading.summary, records)
    for take in copy.takes():
        [comment] = copy.extras.comments_on(take.id)
        assert (comment["author"], comment["bar"], comment["text"]) == ("Mum", 2, "Lovely, 小星星")
        assert copy.extras.sound(take.id) == SOUND
    assert (copy.extras.sound(first), copy.extras.comments_on(first)) == (None, [])
    with pytest.raises(BadInput, match="deleted"):
        copy.extras.keep_sound(first, SOUND)

    school.remove(mum)
    ann.delete_take(first)
    assert [each["take"] for each in ann.extras.sounds()] == [second]
    assert [(each["take_id"], each["author"]) for each in ann.extras.latest_comments(9)] == [(second, "Mum")]
    school.remove(ann)
    assert (ann.extras.sounds(), ann.extras.latest_comments(9)) == ([], [])


def test_the_limits_and_a_damaged_sound_are_named(tmp_path, monkeypatch):
    ann, mum, (first, _) = with_two_takes(school := School(tmp_path / "db"))
    monkeypatch.setattr(take_extras, "MOST_SOUND_MB", 1)
    monkeypatch.setattr(take_extras, "MOST_COMMENTS_ON_A_TAKE", 1)
    with pytest.raises(BadInput, match="over 1 MB"):
        ann.extras.keep_sound(first, TakeSound(starts_s=0, mp3=bytes(2**20)))
    assert ann.extras.sound(first) == SOUND
    with pytest.raises(BadInput, match="comments already"):
        ann.extras.add_comment(first, 1, "More", mum.name, mum.id)
    document = json.loads(b"".join(export_of(ann)))
    document["takes"][0]["sound"]["mp3"] = "é"
    (file := tmp_path / "ann.json").write_text(json.dumps(document))
    heading, records = read_export(file)
    with pytest.raises(BadInput, match=r"takes\.0\.sound\.mp3"):
        school.take_in("Copy", heading.profile, heading.summary, records)
