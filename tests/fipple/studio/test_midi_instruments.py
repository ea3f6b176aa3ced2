"""Wind controllers and keyboards, through the browser."""


def begin(line):
    line.call("StartSession")
    run = line.until("started")
    return [(run["origin_s"] + step["onset_s"], step) for step in run["steps"]]


def test_a_tune_that_is_slurred_by_bend_is_right_and_on_time(enrol):
    with enrol().practising(song="twinkle", instrument="flute", bars=[1, 2]) as line:
        (first_s, _), *_ = steps = begin(line)
        for controller, value in ((101, 0), (100, 0), (6, 16)):
            line.send("midi", first_s, data=[0xB0, controller, value])
        line.send("midi", first_s, data=[0x90, 60, 80])
        for (at_s, _), semitones in zip(steps, (0, 0, 7, 7, 9, 9, 7), strict=True):
            line.send("midi", at_s, data=[0xB0, 2, 70])
            line.send("midi", at_s, data=[0xE0, 0, 64 + 4 * semitones])
            line.send("tick", at_s + 0.05)
            if at_s != steps[-1][0]:
                line.send("midi", at_s + 0.9 * (steps[1][0] - first_s), data=[0xB0, 2, 0])
        line.send("midi", line.t + 1, data=[0xB0, 2, 0])
        line.send("tick", line.t + 4)
        review = line.until("review")
    assert (review["right"], review["mistakes"]) == (7, [])
