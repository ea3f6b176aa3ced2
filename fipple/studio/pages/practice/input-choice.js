// Which input each instrument has on this device. Only the learner's own choice is ever saved.

import { device, session } from "../api.js";
import { button, dialog, h } from "../dom.js";
import { whyNoMidi } from "../sound/midi.js";
import { inputsFor } from "./inputs.js";

/**
 * @param {string} instrument
 * @returns {string | undefined}
 */
export function savedInput(instrument) {
  const saved = device.read().inputs?.[instrument];
  return saved in inputsFor(instrument) ? saved : undefined;
}

/**
 * @param {string} instrument
 * @param {string} input
 */
export function saveInput(instrument, input) {
  device.write({ inputs: { ...device.read().inputs, [instrument]: input } });
}

/**
 * The instruments to hear by microphone, should the teacher change to one.
 * @param {string} input The one in use, which stands in where none is saved.
 */
export function byMicrophone(input) {
  return Object.keys(session.instruments).filter((each) => (savedInput(each) ?? input) === "microphone");
}

/**
 * @param {{instrument: string, acoustic: boolean}} state As the teacher has changed it.
 * @param {string} input The one in use.
 */
export function inputAfterChange({ instrument, acoustic }, input) {
  if (acoustic) return "microphone";
  return [savedInput(instrument), input].find((each) => each && each !== "microphone") ?? "keys";
}

/**
 * Gives "" if the question is closed unanswered.
 * @param {string} instrument
 * @returns {Promise<string>}
 */
export function askForInput(instrument) {
  const noMidi = whyNoMidi();
  const choices = Object.entries(inputsFor(instrument)).map(([input, label]) =>
    input === "midi" && noMidi ? h("p.quiet", noMidi) : button(label, () => box.close(input), "large"),
  );
  const box = dialog("How should Fipple hear you?", h("div.stack", choices));
  return new Promise((resolve) => box.addEventListener("close", () => resolve(box.returnValue)));
}
