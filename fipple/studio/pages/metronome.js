// Clicks on the audio clock, so that a busy page cannot move them.

import { device } from "./api.js";
import { keepAwake } from "./awake.js";
import { button, card, field, fill, h, icon, select } from "./dom.js";
import { audio } from "./sound/audio.js";

const [SLOWEST, FASTEST] = [20, 300];
// A tab in the background has its timers held back by up to a second.
const [AHEAD_S, SOON_S] = [1.4, 0.08];
const [TAPS_COUNTED, LONGEST_TAP_S] = [6, 3.2];
const METERS = { 1: "No accent", 2: "2", 3: "3", 4: "4", 5: "5", 6: "6", 7: "7" };

class Clicks {
  /** @type {{ at: number, beat: number }[]} */
  #clicks = [];
  #timer = 0;
  bpm = 80;
  beats = 4;

  get running() {
    return this.#timer !== 0;
  }

  /** The beat that was last heard, from 0. */
  get beat() {
    const now = audio.now() - audio.reportedDelay;
    return this.#clicks.findLast(({ at }) => at <= now)?.beat;
  }

  start() {
    this.#timer = setInterval(() => this.#keepAhead(), 200);
    this.#keepAhead();
  }

  stop() {
    clearInterval(this.#timer);
    [this.#timer, this.#clicks] = [0, []];
    audio.silence("metronome");
  }

  /** What has yet to sound is laid out again, from the last click that did. */
  retime() {
    if (!this.running) return;
    const now = audio.now();
    this.#clicks = this.#clicks.filter(({ at }) => at <= now);
    audio.silence("metronome");
    this.#keepAhead();
  }

  #keepAhead() {
    const now = audio.now();
    this.#clicks = this.#clicks.filter((_, index, all) => (all[index + 2]?.at ?? now) >= now);
    for (let last = this.#clicks.at(-1); !last || last.at + 60 / this.bpm < now + AHEAD_S; ) {
      const due = last ? last.at + 60 / this.bpm : 0;
      last = { at: due > now ? due : now + SOON_S, beat: last ? (last.beat + 1) % this.beats : 0 };
      this.#clicks.push(last);
      audio.click(last.at, this.beats > 1 && last.beat === 0);
    }
  }
}

/** @param {{ signal: AbortSignal }} page */
export function metronome({ signal }) {
  const clicks = new Clicks();
  const saved = device.read().metronome ?? {};
  const lights = h("ol.lights", { "aria-hidden": true });
  const control = button(null, toggle, "primary.large");
  const range = { min: SLOWEST, max: FASTEST };
  const box = h("input.tempo", {
    ...range,
    type: "number",
    inputmode: "numeric",
    onchange: () => set(box.value),
  });
  const slider = h("input", {
    ...range,
    type: "range",
    "aria-label": "Tempo",
    oninput: () => set(slider.value),
  });
  const meter = select("beats", METERS, saved.beats in METERS ? saved.beats : clicks.beats, {
    onchange: () => set(box.value),
  });
  /** @type {number[]} */
  let taps = [];

  /** @param {number | string} bpm */
  const within = (bpm) => Math.min(FASTEST, Math.max(SLOWEST, Math.round(Number(bpm) || clicks.bpm)));

  /** @param {number | string} bpm */
  function set(bpm) {
    clicks.bpm = within(bpm);
    clicks.beats = Number(meter.value);
    clicks.retime();
    box.value = slider.value = clicks.bpm;
    fill(
      lights,
      Array.from({ length: clicks.beats }, (_, beat) => h("li", beat + 1)),
    );
    device.write({ metronome: { bpm: clicks.bpm, beats: clicks.beats } });
  }

  /** @param {Event} event */
  function tap({ timeStamp }) {
    const at = timeStamp / 1000;
    taps = at - (taps.at(-1) ?? at) > LONGEST_TAP_S ? [at] : [...taps, at].slice(-TAPS_COUNTED);
    if (taps.length > 1) set((60 * (taps.length - 1)) / (at - taps[0]));
  }

  function toggle() {
    // In Safari a button takes no focus, so the box may not have told of its change.
    set(box.value);
    if (clicks.running) clicks.stop();
    else clicks.start();
    show();
  }

  function show() {
    const label = clicks.running ? "Stop" : "Start";
    if (control.textContent !== label) fill(control, icon(clicks.running ? "stop" : "play"), label);
    const { beat } = clicks.running ? clicks : { beat: undefined };
    for (const [index, light] of [...lights.children].entries()) light.classList.toggle("on", index === beat);
    if (clicks.running) requestAnimationFrame(show);
  }

  /** @type {(sign: string, by: number, name: string) => HTMLElement} */
  const step = (sign, by, name) =>
    button(sign, () => set(within(box.value) + by), "large", { "aria-label": name });
  keepAwake(signal);
  signal.addEventListener("abort", () => clicks.running && clicks.stop());
  set(saved.bpm);
  show();
  return [
    h("h1", "Metronome"),
    card(
      null,
      lights,
      h(
        "div.row.bottom.tight",
        step("−", -1, "Slower"),
        field("Beats a minute", box),
        step("+", 1, "Faster"),
      ),
      slider,
      h("div.row.bottom.tool-row", field("Beats in a bar", meter), button("Tap the beat", tap)),
      control,
    ),
  ];
}
