// The instrument: the microphone, Web MIDI, or the computer's keys.

import { session } from "../api.js";
import { audio } from "../sound/audio.js";
import { openMicrophone } from "../sound/microphone.js";
import { openMidi } from "../sound/midi.js";

const ALWAYS = /^(?:Digit(\d)|(Minus))$/;
const IN_A_TAKE = /^(?:Key([SDFJKL])|(Space)|(Shift)(?:Left|Right))$/;
const PIANO_ROW = [..."AWSEDFTGYHUJKOLP"].map((letter) => `Key${letter}`);
const OCTAVE_STEPS = { KeyZ: -12, KeyX: 12 };

const isTyping = (event) => event.target.matches?.("input:not([type=checkbox], [type=range]), textarea, select, dialog *");
const isPlaying = (event) => !(isTyping(event) || event.ctrlKey || event.metaKey || event.altKey);

export function inputsFor(instrument = session.me.instrument) {
  if (instrument === "piano") return { microphone: "Microphone", midi: "MIDI keyboard", keys: "Screen or keys" };
  if (instrument === "flute") return { keys: "Computer keys", microphone: "Microphone", midi: "MIDI instrument" };
  return { microphone: "Microphone" };
}

function fluteKeys(connection, inATake) {
  return (event, down) => {
    const found = ALWAYS.exec(event.code) ?? ((inATake() || !down) && IN_A_TAKE.exec(event.code));
    if (!found || (down && !isPlaying(event))) return;
    if (inATake() && !isTyping(event)) event.preventDefault();
    const key = found.slice(1).find(Boolean).toLowerCase().replace("minus", "-");
    if (!event.repeat) connection.send("key", { key, down }, audio.stampOf(event));
  };
}

function pianoKeys(connection, octave) {
  const held = new Map();
  let lowest = 60;
  octave(lowest);
  return (event, down) => {
    const send = (pitch, velocity) => connection.send("midi", { data: [0x90, pitch, velocity] }, audio.stampOf(event));
    if (event.repeat || (down && !isPlaying(event))) return;
    if (held.has(event.code)) send(held.get(event.code), 0);
    held.delete(event.code);
    if (!down) return;
    lowest = Math.min(96, Math.max(24, lowest + (OCTAVE_STEPS[event.code] ?? 0)));
    if (event.code in OCTAVE_STEPS) octave(lowest);
    if (!PIANO_ROW.includes(event.code)) return;
    held.set(event.code, lowest + PIANO_ROW.indexOf(event.code));
    send(held.get(event.code), 80);
  };
}

function followKeys(connection, follow) {
  const closing = new AbortController();
  for (const type of ["keydown", "keyup"]) addEventListener(type, (event) => follow(event, type === "keydown"), { signal: closing.signal });
  addEventListener("blur", () => connection.send("let_go"), { signal: closing.signal });
  return () => closing.abort();
}

/** `tell` gets a trouble, or "" once it is over, and `octave` the pitch of key A. Returns what closes the input. */
export function openInput(input, instrument, connection, { inATake, tell, octave }) {
  if (input === "microphone") {
    return openMicrophone((at, pairs) => connection.sendSound(at, pairs), { lost: () => tell("The microphone has gone. Plug it in again.") });
  }
  if (input === "keys") return followKeys(connection, instrument === "flute" ? fluteKeys(connection, inATake) : pianoKeys(connection, octave));
  return openMidi((data, at) => connection.send("midi", { data }, at), (names) => {
    if (!names.length) connection.send("let_go");
    tell(names.length ? "" : "No MIDI instrument is connected. Plug one in and switch it on.");
  });
}
