"""A long history, a school's stations at once, and kills at random moments."""

import multiprocessing
import os
import random
import shutil
import signal
import statistics
import tempfile
import time
from pathlib import Path

from fipple.home.plans import Planning
from learner.board.work import work_through
from learner.notebook import Notebook
from learner.paths import repertoire_in
from learner.store.school import School
from manager.context.briefing import MOST_TOKENS, briefing
from manager.context.tokens import estimate_tokens
from songs.library import Library
from tests.support.postgres import postgres_server
from tests.support.pupils import board_in, played, row, workshop
from tests.support.tunes import first_tunes

STATIONS, TAKES_AT_A_STATION, KILLS = 30, 40, 200
forking = multiprocessing.get_context("fork")


def long_history(place):
    chance, library = random.Random(0), Library(None)
    titles = [entry.title for entry in first_tunes()]
    ann = School(place).enrol("Ann")
    ann.change_profile(goals="word " * 400, preferences="word " * 400, instructions="word " * 400)
    for day in range(250):
        song, mode = chance.choice(titles), chance.choice(["off", "hint"])
        workshop(ann, day, *(played((chance.randint(1, 4),), mode, song) for _ in range(20)))
    times_ms = []
    for _ in range(15):
        began = time.perf_counter()
        school = School(place)
        known = Notebook(school.known("Ann"), repertoire_in(library)).recollect(None)
        tokens = estimate_tokens(briefing(known))
        times_ms.append(1000 * (time.perf_counter() - began))
        school.database.close()
    began = time.perf_counter()
    ann.delete_take(ann.takes(latest=1)[0].id)
    deleting_ms = 1000 * (time.perf_counter() - began)
    return (
        f"{known.takes} takes load in {statistics.median(times_ms):.0f} ms "
        f"(worst {max(times_ms):.0f}), as {tokens} of {MOST_TOKENS} tokens; "
        f"deleting one takes {deleting_ms:.0f} ms"
    )


def station(url, number, together):
    together.wait()
    notebook = workshop(School(url).enrol(f"Learner {number % 10}"), number)
    notebook.tell = print
    for _ in range(TAKES_AT_A_STATION):
        notebook.add_take(*played())


def stations(url):
    """The database is empty at first, and three stations share each learner."""
    together, began = forking.Barrier(STATIONS), time.perf_counter()
    processes = [forking.Process(target=station, args=(url, n, together)) for n in range(STATIONS)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    school = School(url)
    learners = [school.known(name) for name, *_ in school.listed()]
    takes, notes = sum(n.count_takes() for n in learners), sum(len(n.notes()) for n in learners)
    agree = all(skill.tries == n.count_takes() for n in learners for _, skill in n.skills("bar"))
    return (
        f"{takes} of {STATIONS * TAKES_AT_A_STATION} takes and {notes} "
        f"notes in {time.perf_counter() - began:.0f} s; skills agree: {agree}"
    )


def killed_after(delay_s, job, ready=None):
    (process := forking.Process(target=job)).start()
    if ready:
        ready.acquire(timeout=60)
    process.join(delay_s)
    process.kill()
    process.join()
    return process.exitcode == -signal.SIGKILL


def kill_the_store(place, receipts):
    chance, faults, writing = random.Random(1), 0, forking.Semaphore(0)
    (school := School(place)).enrol("Kim")
    school.database.close()

    def write():
        notebook = workshop(School(place).known("Kim"), 0)
        notebook.tell = lambda _: os._exit(1)
        with receipts.open("ab", buffering=0) as file:
            writing.release()
            while True:
                notebook.add_take(*played())
                file.write(b".")

    receipts.write_bytes(b"")
    surplus = 0
    for _ in range(KILLS):
        faults += not killed_after(chance.uniform(0.02, 0.2), write, writing)
        kim = (school := School(place)).known("Kim")
        takes, reported = kim.count_takes(), receipts.stat().st_size
        noted = sum(sum(note.songs.values()) for note in kim.notes())
        whole = takes - reported - surplus in (0, 1) and noted == takes
        faults += not (whole and all(skill.tries == takes for _, skill in kim.skills("bar")))
        surplus = takes - reported
        school.database.close()
    return f"{KILLS} kills over {takes} takes: {faults} faults"


def kill_the_board(folder):
    def fresh():
        shutil.rmtree(folder, ignore_errors=True)
        return board_in(folder, *(row(identity=f"card{n}") for n in range(4)))

    def work():
        work_through(board, Planning().of_file, lambda _: None)

    def contents():
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    board, chance = fresh(), random.Random(2)
    work()
    wanted, began = contents(), time.perf_counter()
    fresh()
    killed_after(60, work)
    whole_s, kills, faults = time.perf_counter() - began, 0, 0
    while kills < KILLS:
        fresh()
        kills += killed_after(chance.uniform(0, whole_s), work)
        work()
        faults += contents() != wanted
    return f"{kills} kills, each followed by a rerun: {faults} vaults differ from an undisturbed one"


def main():
    played()
    with tempfile.TemporaryDirectory() as name, postgres_server() as server:
        folder = Path(name)
        print("SQLite:", long_history(folder / "long.sqlite"))
        print("PostgreSQL:", long_history(server.new_database()))
        print("Stations:", stations(server.new_database()))
        print("SQLite:", kill_the_store(folder / "killed.sqlite", folder / "receipts"))
        print("PostgreSQL:", kill_the_store(server.new_database(), folder / "receipts"))
        print("Board:", kill_the_board(folder / "vault"))


if __name__ == "__main__":
    main()
