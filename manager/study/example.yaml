# A study's protocol. Check it with: fipple study check FILE
version: 1
name: static-or-adaptive
title: Static against adaptive guidance
seed: 2019       # Decides who gets which order
design: within   # Each person has every condition, with another song each time
instrument: flute

# Put your own words here, as your ethics board approved them.
consent: |
  We are comparing two ways in which gloves can guide the fingers of somebody who learns a tune.

  You will learn four bars of each of two tunes, which takes about twenty minutes. We ask you to
  come back in two days, for five minutes.

  We keep the notes that you play, what you say to the computer as text, and your answers. They
  are kept under a number, and not under your name. No sound is recorded.

# They apply in training. The first is the one that the others are compared with.
conditions:
  static:     # The gloves hold the fingers on every note
    guidance: {guide: [every_note], strength: 0.6}
    teacher: none
  adaptive:   # The gloves push only where a note is wrong or missing
    guidance: {guide: [wrong_notes, unplayed_notes], strength: 0.6}
    teacher: none

songs:
  - {song: Lightly Row, bars: 1-4}
  - {song: London Bridge, bars: 1-4}

phases:
  - name: pre
    kind: pre_test
    instructions: Listen to the tune once. Then play it twice, as well as you can. The gloves will not help.
    listens: 1
    takes: 2
    display: {marks: hidden}

  - name: training
    kind: training
    instructions: Practise the tune with the gloves. Listen to it whenever you like.
    criterion: {accuracy: 0.9, in_a_row: 2}
    takes: 8
    minutes: 6

  - name: post
    kind: post_test
    instructions: Play the tune twice more. The gloves will not help.
    takes: 2
    display: {marks: hidden}

  - name: retention
    kind: retention
    after_days: 2
    instructions: Welcome back. Play the tune twice, as well as you remember it.
    takes: 2
    display: {marks: hidden}

questions:
  - name: helpful
    when: post
    text: How much did the gloves help you to learn this tune?
    scale: 1-7
    low: not at all
    high: very much
  - name: remarks
    when: end
    text: What did you notice about the two ways of guiding?
