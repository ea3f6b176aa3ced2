"""Hearing the learner and speaking to them."""
