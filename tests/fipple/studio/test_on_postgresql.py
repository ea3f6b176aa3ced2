"""The real studio over a real PostgreSQL, and its backup, taken and restored while it runs."""

import pytest

from fipple.backup.restoring import restore
from fipple.backup.saving import back_up
from fipple.home.learners import open_school
from tests.support.belongings import recording_of
from tests.support.studio import wait_for
from tests.support.web import StudioProcess, User


def take_one(user):
    with user.practising() as line:
        line.call("StartSession")
        return line.play(slips={2})


def belongings(user):
    own = f"/learners/{user.id}"
    takes = user.get(f"{own}/progress").raise_for_status().json()["takes"]
    reviews = [user.get(f"{own}/takes/{take['id']}").raise_for_status().json() for take in takes]
    return takes, reviews, user.get(f"{own}/recordings").json(), user.get(f"{own}/home").json()["plans"]


@pytest.fixture
def school(postgres, tmp_path, monkeypatch):
    monkeypatch.setenv("FIPPLE_DATABASE", address := postgres.new_database())
    with StudioProcess(tmp_path / "home", FIPPLE_DATABASE=address) as studio:
        yield studio
    open_school().database.close()


def test_a_family_practises_through_a_crash_of_the_server_and_a_restore(school, postgres, tmp_path):
    owner = User(school).enter("Owner", "/setup")
    zoe, bob = owner.add("Zoë 李"), owner.add("Bob")
    take_one(zoe)
    wait_for(lambda: belongings(zoe)[0])
    recording = recording_of("ode to joy", tmp_path / "take.mid").read_bytes()
    zoe.post(f"/learners/{zoe.id}/recordings?name=Monday.mid", content=recording).raise_for_status()
    zoe.post(f"/learners/{zoe.id}/plans", json={"song": "twinkle"}).raise_for_status()
    before = belongings(zoe)
    assert all(before) and not (school.home / "learners.sqlite").exists()
    assert bob.get(f"/learners/{zoe.id}/progress").status_code == 404

    postgres.crash()
    try:
        refusal = zoe.get(f"/learners/{zoe.id}/progress")
    finally:
        postgres.start()
    assert refusal.is_error and "Tell the studio's owner" in refusal.json()["detail"]
    assert belongings(zoe) == before

    with bob.practising():
        back_up(tmp_path / "school.zip")
    owner.delete(f"/learners/{zoe.id}").raise_for_status()
    assert not list(school.home.glob("recordings/*/*"))
    restore(tmp_path / "school.zip", sure=True)
    assert bob.get(f"/learners/{bob.id}/home").status_code == 401
    assert belongings(zoe.enter("Zoë 李")) == before
    take_one(zoe)
    wait_for(lambda: len(belongings(zoe)[0]) == len(before[0]) + 1)
