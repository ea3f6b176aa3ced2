// What Play does in a lesson of the path or of a plan, or on a ladder, and the way on from it.

import { link } from "../api.js";
import { button, h } from "../dom.js";

/**
 * @typedef {import("./connection.js").Connection} Connection
 * @typedef {{first_bar: number, last_bar: number}} Bars
 * @typedef {object} State
 * @property {number | null} lesson
 * @property {number[]} bars
 * @property {number[]} whole
 * @property {number[]} trim
 * @property {number} tempo
 * @property {string} hands
 * @property {string} mode
 * @property {string} partner
 * @property {string} instrument
 */

const unaided = (/** @type {State} */ { mode, partner }) => mode === "off" && partner === "off";

/**
 * A lesson's own steps take the whole tune at their own tempos, so they give way to anything that was chosen.
 * @param {State} state
 */
export function isAsTheLessonHasIt(state) {
  const whole = state.bars.join() === state.whole.join() && !state.trim.some(Boolean);
  return whole && state.tempo === 1 && state.hands === "both" && unaided(state);
}

/**
 * The call that Play makes if the page was opened for a ladder. That too gives way to anything that was chosen.
 * @param {State} state
 * @param {Record<string, string>} address
 */
export function ladderOpening(state, { climb, start_bpm, goal_bpm }) {
  if (climb !== state.bars.join("-") || state.tempo !== 1 || !unaided(state)) return null;
  return ["StartLadder", { start_bpm: Number(start_bpm) || null, goal_bpm: Number(goal_bpm) }];
}

/**
 * @param {Connection} connection
 * @param {State} state
 */
export function wholeLessonButton(connection, { lesson }) {
  return button("Take the whole lesson", () => {
    connection.call("ModifyTempo", { tempo_multiplier: 1 });
    connection.call("SetHapticMode", { mode: "off" });
    connection.call("StartLesson", { number: lesson });
  });
}

/**
 * @param {{number: number, title: string, topic: string} | null} next
 * @param {State} state
 * @param {boolean} teacher
 */
export function onwardOnPath(next, { instrument }, teacher) {
  if (!next)
    return [h("b", "That was the last lesson!"), h("a.button.primary", { href: link("home") }, "Back home")];
  const href = link("practice", {
    song: next.title,
    lesson: next.number,
    instrument,
    teacher: teacher ? 1 : "",
  });
  return [h("b", "Lesson finished!"), h("a.button.primary", { href }, `Next: ${next.topic}`)];
}

/**
 * Whether a good take with these settings finishes a plan's lesson.
 * @param {State} state
 * @param {Bars} lesson
 */
export function counts(state, lesson) {
  return state.bars[0] <= lesson.first_bar && state.bars[1] >= lesson.last_bar && unaided(state);
}

/**
 * @param {Connection} connection
 * @param {Bars} lesson
 */
export function metronomeButton(connection, lesson) {
  function play() {
    connection.call("SelectSegment", { begin: lesson.first_bar, end: lesson.last_bar });
    connection.call("SetHapticMode", { mode: "off" });
    connection.call("StartSession");
  }
  return button("Now with the metronome", play, "primary");
}
