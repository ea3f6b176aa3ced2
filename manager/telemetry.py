"""Turns off the reports that libraries send to their makers."""

import os
import sys


def turn_off() -> None:
    """For this process and its children. Each library reads its variable once, as it loads."""
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    # A program may have loaded them before Fipple.
    if onnxruntime := sys.modules.get("onnxruntime"):
        onnxruntime.disable_telemetry_events()
    if hub_settings := sys.modules.get("huggingface_hub.constants"):
        vars(hub_settings)["HF_HUB_DISABLE_TELEMETRY"] = True
