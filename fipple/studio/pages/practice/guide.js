// What to play next: its name, and its keys or holes.

import { fill, h } from "../dom.js";
import { audio } from "../sound/audio.js";

const BLACK = new Set([1, 3, 6, 8, 10]);
const LETTERS = "C C♯ D E♭ E F F♯ G G♯ A B♭ B".split(" ");
const pianoHelp = (lowest) => `Key A is ${lowest === 60 ? "middle C" : `C${lowest / 12 - 1}`}; Z and X change octave`;
const fingerText = ({ number, suggested }) => (suggested ? `(${number})` : String(number));

export class Guide {
  #name = h("b.note-name");
  #words = h("span.quiet");
  #chart = h("div.chart-of-keys");
  #holes = h("div.holes", { "aria-hidden": true });
  #keys = new Map();
  #numbers = h("g.fingers");
  #fingers = new Map();
  #step;
  #lowest = 60;
  element = h("div.guide", h("div.next", this.#name, this.#holes, this.#words), this.#chart);

  constructor(connection) {
    this.connection = connection;
    new ResizeObserver(() => requestAnimationFrame(() => this.#bringIntoView(this.#step?.pitches ?? []))).observe(this.#chart);
  }

  get help() {
    if (!this.playable || this.instrument !== "piano") return undefined;
    const touchOnly = matchMedia("(pointer: coarse)").matches && this.#lowest === 60;
    return touchOnly ? "Tap the keys to play" : pianoHelp(this.#lowest);
  }

  octave(lowest) {
    this.#lowest = lowest;
    this.show(this.#step, true);
  }

  /** With `playable`, the keys on the screen are the instrument. */
  lay({ instrument, range: [low, high], thumb, keys }, playable) {
    const layout = [instrument, low, high, playable].join();
    if (layout === this.layout) return;
    Object.assign(this, { layout, thumb, playable, instrument });
    this.#keys.clear();
    fill(this.#words, this.help);
    if (instrument === "piano") {
      fill(this.#chart, this.#piano(low - (low % 12), Math.max(high + 11 - (high % 12), low + 12), playable));
      return this.#bringIntoView([60, 67]);
    }
    const pitches = Object.keys(keys).map(Number);
    fill(this.#chart, playable && h("div.pads", pitches.map((pitch) => this.#key(h("span.pad-key", LETTERS[pitch % 12], h("small", keys[pitch])), pitch, true))));
  }

  finger(rows) {
    this.#fingers = new Map(rows.map(([quarters, pitch, number, suggested]) => [`${quarters} ${pitch}`, { pitch, number, suggested }]));
    this.show(this.#step, true);
  }

  show(step, again = false) {
    if (step === this.#step && !again) return;
    const fingers = (step?.pitches ?? []).map((pitch) => this.#fingers.get(`${step.quarters} ${pitch}`)).filter((finger) => this.#keys.has(finger?.pitch));
    const fingering = fingers.length > 0 && `${fingers.every(({ suggested }) => suggested) ? "Suggested finger" : "Finger"}${fingers.length > 1 ? "s" : ""} ${fingers.map(fingerText).join(" ")}`;
    fill(this.#numbers, fingers.map((finger) => this.#number(finger)));
    this.#step = step;
    fill(this.#name, step?.letters.join(" "));
    fill(this.#words, this.playable && step?.key ? `Key ${step.key.replace("↑", "Shift + ")}` : [step?.how, fingering, this.help].filter(Boolean).join(" · "));
    fill(this.#holes, [...(step?.holes ?? "")].map((hole, index) => h(`i.hole-${hole}.${this.thumb && !index ? "thumb" : ""}`)));
    for (const [pitch, key] of this.#keys) key.classList.toggle("wanted", step?.pitches.includes(pitch) ?? false);
    this.#bringIntoView(step?.pitches ?? []);
  }

  #number(finger) {
    const [x, width, height] = ["x", "width", "height"].map((name) => Number(this.#keys.get(finger.pitch).getAttribute(name)));
    return h(`text.${finger.suggested ? "suggested" : "printed"}`, { x: x + width / 2, y: Math.min(22.5, height - 3) }, fingerText(finger));
  }

  /** The keys move only when they must, and are narrowed where a chord is wider than the screen. */
  #bringIntoView(pitches) {
    const keys = pitches.map((pitch) => this.#keys.get(pitch)).filter(Boolean);
    const [chart, frame] = [this.#chart, this.#chart.getBoundingClientRect()];
    if (!keys.length || !frame.width) return;
    const edges = () => {
      const boxes = keys.map((key) => key.getBoundingClientRect());
      return [Math.min(...boxes.map(({ left }) => left)), Math.max(...boxes.map(({ right }) => right))];
    };
    let [left, right] = edges();
    if (right - left > frame.width) {
      chart.firstChild.style.width = `${(0.95 * chart.firstChild.getBoundingClientRect().width * frame.width) / (right - left)}px`;
      [left, right] = edges();
    }
    if (left < frame.left || right > frame.right) chart.scrollLeft += (left + right - frame.left - frame.right) / 2;
  }

  push({ finger, direction }) {
    this.#holes.children[finger + Number(this.thumb)]?.setAttribute("data-push", direction);
  }

  held(pitch, down) {
    this.#keys.get(pitch)?.classList.toggle("held", down);
  }

  #key(element, pitch, playable) {
    this.#keys.set(pitch, element);
    const send = (velocity) => (event) => this.connection.send("midi", { data: [0x90, pitch, velocity] }, audio.stampOf(event));
    if (playable) {
      element.addEventListener("pointerdown", send(80));
      for (const type of ["pointerup", "pointerleave", "pointercancel"]) element.addEventListener(type, send(0));
    }
    return element;
  }

  #piano(low, high, playable) {
    const [whites, blacks] = [[], []];
    for (let pitch = low; pitch <= high; pitch++) {
      const x = 10 * whites.length;
      if (BLACK.has(pitch % 12)) blacks.push(this.#key(h("rect.black", { x: x - 3, width: 6, height: 17, rx: 1 }), pitch, playable));
      else whites.push([this.#key(h("rect.white", { x, width: 10, height: 28, rx: 1 }), pitch, playable),
        pitch % 12 === 0 && h("text", { x: x + 5, y: 25.5 }, `C${pitch / 12 - 1}`)]);
    }
    return h(`svg.piano.${playable ? "playable" : ""}`, { viewBox: `0 0 ${10 * whites.length} 28`, preserveAspectRatio: playable ? "none" : null, "aria-hidden": true }, whites, blacks, this.#numbers);
  }
}
