"""Hearing the learner and speaking to them."""

from manager import telemetry

telemetry.turn_off()
