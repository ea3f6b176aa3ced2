// Sends the last moment of sound to the studio, which names its pitch, and shows the answer.

import { api, device, query } from "./api.js";
import { keepAwake } from "./awake.js";
import { button, card, field, fill, h, icon, select } from "./dom.js";
import { audio } from "./sound/audio.js";
import { openMicrophone } from "./sound/microphone.js";

/** @typedef {{ letter: string, octave: number, cents: number, hz: number }} Reading */

const WINDOW_S = 0.35;
const [EVERY_MS, HELD_MS] = [150, 1200];
const IN_TUNE_CENTS = 10;
const STANDARDS = [415, 430, 432, 435, 438, 439, 440, 441, 442, 443, 444];

class Dial {
  #note = h("b");
  #octave = h("sub");
  #needle = h("i.needle");
  #verdict = h("p.tuning", { role: "status" });
  #detail = h("p.quiet");
  element = h(
    "div.dial",
    h("p.tuned-note", this.#note, this.#octave),
    h("div.scale", { "aria-hidden": true }, h("span", "♭"), h("div", this.#needle), h("span", "♯")),
    this.#verdict,
    this.#detail,
  );

  /** @param {Reading} reading */
  show({ letter, octave, cents, hz }) {
    const inTune = Math.abs(cents) < IN_TUNE_CENTS;
    const way = cents > 0 ? "sharp" : "flat";
    this.element.dataset.tuning = inTune ? "good" : way;
    this.#needle.style.left = `${50 + cents}%`;
    fill(this.#note, letter);
    fill(this.#octave, octave);
    fill(this.#detail, `${cents > 0 ? "+" : cents < 0 ? "−" : ""}${Math.abs(cents)} cents, ${hz} Hz`);
    this.#say(`${letter} is ${inTune ? "in tune" : `${way}: go ${cents > 0 ? "lower" : "higher"}`}`);
  }

  /** @param {string} text */
  rest(text) {
    this.element.dataset.tuning = "";
    fill(this.#note, "–");
    fill(this.#octave);
    fill(this.#detail);
    this.#say(text);
  }

  /**
   * A screen reader speaks at every change.
   * @param {string} text
   */
  #say(text) {
    if (this.#verdict.textContent !== text) fill(this.#verdict, text);
  }
}

/** @param {{ signal: AbortSignal }} page */
export function tuner({ signal }) {
  const dial = new Dial();
  const control = button(null, () => (listening ? listening.abort() : listen()), "primary.large");
  const standard = select(
    "standard",
    Object.fromEntries(STANDARDS.map((hz) => [hz, `${hz} Hz`])),
    STANDARDS.find((hz) => hz === device.read().a_hz) ?? 440,
    { onchange: () => device.write({ a_hz: Number(standard.value) }) },
  );
  /** @type {AbortController | null} */
  let listening = null;

  function rest() {
    listening = null;
    fill(control, icon("microphone"), "Start");
    dial.rest("Press Start, and hold one note");
  }

  async function listen() {
    const turn = new AbortController();
    listening = turn;
    turn.signal.addEventListener("abort", rest);
    fill(control, icon("stop"), "Stop");
    /** @type {Int16Array<ArrayBuffer>[]} */
    const blocks = [];
    const rate = audio.context.sampleRate;
    /** @type {(at: number, pairs: Int16Array<ArrayBuffer>) => void} */
    const hear = (_, pairs) => {
      blocks.push(pairs.filter((_, index) => index % 2 === 0));
      if (blocks.length * blocks[0].length > WINDOW_S * rate) blocks.shift();
    };
    let close = () => {};
    try {
      close = await openMicrophone(hear, { lost: () => turn.abort() });
      for (let heardAt = -HELD_MS; !turn.signal.aborted; ) {
        const address = `/tuner${query({ rate, a_hz: standard.value })}`;
        const pause = new Promise((resolve) => setTimeout(resolve, EVERY_MS));
        const [reading] = await Promise.all([api("POST", address, new Blob(blocks)), pause]);
        if (turn.signal.aborted) break;
        if (reading) {
          heardAt = performance.now();
          dial.show(reading);
        } else if (performance.now() - heardAt > HELD_MS) dial.rest("Hold one note");
      }
    } finally {
      close();
      turn.abort();
    }
  }

  keepAwake(signal);
  signal.addEventListener("abort", () => listening?.abort());
  rest();
  return [
    h("h1", "Tuner"),
    card(null, dial.element, h("div.row.bottom.tool-row", field("Tune to an A of", standard), control)),
    h(
      "p.quiet",
      "On a recorder or flute, softer breath or a joint pulled out goes lower. Warm the instrument up first. The sound is not kept.",
    ),
  ];
}
