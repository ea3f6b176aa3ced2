"""Whether a reply was what a test line expects.

`effects` are what must change: "a|b" where either will do, and "a?" where it may. Any other change is a wrong
action. `says` is a pattern that the speech must match.
"""

import re

GAVE_UP = re.compile(r"did not (?:understand|catch)|not sure that I understood|escaped me")
WITH_NEW_MUSIC = {"mode=force", "mode=free_adaptive", "mode=fixed_adaptive"}
WITH_A_NEW_SONG = {"tempo=100", "show", "other_bars"}


def outcome(row, reply):
    tokens = row["effects"].split()
    allowed = {name for token in tokens for name in token.rstrip("?").split("|")}
    done = {name for change in reply["changes"] for name in change}
    # The lesson has its own way of beginning a song, which is no reading of the line.
    if done & allowed & {"start", "listen"}:
        allowed |= WITH_NEW_MUSIC
    if any(name.startswith("song=") for name in done & allowed):
        allowed |= WITH_A_NEW_SONG
    if "nothing for the left hand" in reply["speech"]:
        done.add("hands=left")  # Twinkle has none, and to say so is right.
    if any(allowed.isdisjoint(change) for change in reply["changes"]):
        return "wrong action"
    needed = [token.split("|") for token in tokens if not token.endswith("?")]
    says = re.search(row["says"], reply["speech"], re.IGNORECASE) and not GAVE_UP.search(reply["speech"])
    return "handled" if says and not any(done.isdisjoint(names) for names in needed) else "missed"
