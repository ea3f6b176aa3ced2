version: 1
name: tiny
title: A <b>tiny</b> study
seed: 2019
design: within
consent: We keep what you play.
conditions:
  static:
    guidance: force
  adaptive:
    guidance: fixed_adaptive
    display: {score: hidden}
songs:
  - {song: Lightly Row, bars: 1-2}
  - {song: London Bridge, bars: 1-2}
phases:
  - {name: pre, kind: pre_test}
  - {name: train, kind: training, takes: 2, listens: 0}
  - {name: post, kind: post_test}
  - {name: later, kind: retention, after_days: 2}
questions:
  - {name: helpful, when: post, text: "How much did it help?", scale: 1-7}
  - {name: remarks, when: end, text: "What did you notice?"}
