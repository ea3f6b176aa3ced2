"""Runs every benchmark but the soak, one after another. It takes about two hours."""

import argparse
import subprocess
import sys

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "--peers", metavar="PYTHON", help="An interpreter with basic-pitch, pymatchmaker and parangonar."
)
parser.add_argument("--pipecat", metavar="PYTHON", help="An interpreter with Pipecat.")
parser.add_argument("--only", nargs="+", metavar="NAME")
options = parser.parse_args()


def peer(flag, interpreter):
    return [flag, interpreter] if interpreter else []


RUNS = [
    ["start_up"],
    ["real_time"],
    ["real_time", "--voice", "--minutes", "2"],
    ["voice", *peer("--pipecat", options.pipecat)],
    ["timbres"],
    ["timbres.latency"],
    ["rooms"],
    ["transcripts"],
    ["gloves"],
    ["judging"],
    ["causes"],
    ["conversation"],
    ["comfort"],
    ["tokens"],
    ["replay"],
    ["film"],
    ["importing"],
    ["page"],
    ["fingering"],
    ["reviewing", *peer("--parangonar", options.peers)],
    ["reference"],
    ["listening", *peer("--peers", options.peers)],
    ["live_listening"],
    ["written_down"],
    ["following", *peer("--peers", options.peers)],
    ["growth"],
    ["memory"],
    ["exporting"],
    ["studies"],
    ["studio"],
    ["tuner"],
]
failed = []
for name, *arguments in RUNS:
    if not options.only or name in options.only:
        print(f"\n== {' '.join([name, *arguments])}", flush=True)
        failed += [name] * bool(subprocess.call([sys.executable, "-m", f"benchmarks.{name}", *arguments]))
sys.exit(f"These did not finish: {', '.join(failed)}" if failed else 0)
