// Plays a stored take back, with the playhead moving over its score.

import { api, query, request } from "./api.js";
import { button, confirmed, fill, h, icon } from "./dom.js";
import { interpolate } from "./sheet.js";
import { audio } from "./sound/audio.js";
import { playFrom, playNotes } from "./sound/listen.js";

/**
 * @typedef {import("./sound/tape.js").Sound} Sound
 * @typedef {import("./sound/tape.js").Tape} Tape
 * @typedef {"mine" | "together" | "written"} Way
 * @typedef {[number, number][]} Timeline Seconds and quarter notes. It may go back in the score.
 * @typedef {{ notes: number[][], timeline: Timeline }} Track
 * @typedef {{ bar: number, quarters?: number, label: string }} Bar
 * @typedef {{ mine: Track, together?: Track, written?: Track, bars: Bar[], sound_starts_s: number | null }} Take
 */

const RATE = 32000;
const [EARLY_S, RINGS_ON_S] = [0.15, 0.6];

/**
 * @param {Timeline} timeline
 * @param {number} seconds
 */
function placeAt(timeline, seconds) {
  const next = timeline.findIndex(([at]) => at > seconds);
  if (next < 1) return next === 0 ? timeline[0][1] : null;
  const [[from, here], [until, there]] = [timeline[next - 1], timeline[next]];
  return interpolate([from, until], [here, Math.max(here, there)], seconds);
}

/**
 * The first time at which it gets there, or else beyond.
 * @param {Timeline} timeline
 * @param {number} quarters
 */
function timeOf(timeline, quarters) {
  const next = timeline.findIndex(([, place]) => place >= quarters);
  if (next < 1) return timeline.at(next)?.[0] ?? 0;
  const [[from, here], [until, there]] = [timeline[next - 1], timeline[next]];
  return interpolate([here, there], [from, until], quarters);
}

/** @param {string} address */
export async function removeSound(address) {
  if (!(await confirmed("Remove this take’s sound? Its notes stay.", "Remove"))) return false;
  await api("DELETE", `${address}/sound`);
  return true;
}

export class Playback {
  ways = h("div.ways", { role: "group", "aria-label": "Hear the take" });
  keeping = h("div.row.keeping");
  /** @type {Map<Way, HTMLElement>} */
  #buttons = new Map();
  /** @type {{ way: Way } | null} */
  #playing = null;
  /** @type {Way} */
  #lastWay = "mine";
  /** @type {Sound | null} */
  #fetched = null;
  #address;
  #take;
  #sheet;
  #tape;

  /**
   * @param {string} address The take's.
   * @param {Take} take
   * @param {import("./sheet.js").Sheet} sheet
   * @param {{ own?: boolean, tape?: Tape | null }} options The tape is of a take that has just been played.
   */
  constructor(address, take, sheet, { own = true, tape = null } = {}) {
    this.#address = address;
    this.#take = take;
    this.#sheet = sheet;
    this.#tape = tape;
    /** @type {[Way, string, string][]} */
    const ways = [
      ["mine", own ? "My take" : "The take", own ? "Hear my take" : "Hear the take"],
      ["written", "Written", "Hear it as written"],
      ["together", "Together", "Hear both together"],
    ];
    for (const [way, label, name] of ways.filter(([way]) => take[way])) {
      const toggle = () => (this.#playing?.way === way ? this.stop() : this.play(way));
      const content = [icon("listen"), icon("stop"), label];
      this.#buttons.set(way, button(content, toggle, "", { "aria-label": name, "aria-pressed": false }));
    }
    fill(this.ways, [...this.#buttons.values()]);
    this.#showKeeping();
  }

  get bars() {
    return this.#take.bars;
  }

  /**
   * @param {Way} way
   * @param {number} [first] A bar to begin at.
   * @param {number} [last]
   */
  async play(way = this.#lastWay, first = undefined, last = undefined) {
    this.stop();
    const playing = { way };
    this.#lastWay = way;
    this.keeping.classList.add("heard-once");
    this.#show(playing);
    try {
      const sound = way === "written" ? null : await this.#sound();
      if (this.#playing === playing) await this.#begin(playing, sound, first, last);
    } catch (error) {
      this.stop();
      throw error;
    }
  }

  stop() {
    if (!this.#playing) return;
    this.#show(null);
    playNotes([]);
  }

  /**
   * @param {{ way: Way }} playing
   * @param {Sound | null} sound
   * @param {number} [first]
   * @param {number} [last]
   */
  async #begin(playing, sound, first, last) {
    const { way } = playing;
    const { notes, timeline } = this.#take[way] ?? this.#take.mine;
    const played = way === "written" ? [] : this.#take.mine.notes;
    const all = way === "together" ? [...played, ...notes] : notes;
    /** @param {number} [number] */
    const startOf = (number) => {
      const bar = this.bars.find(({ bar }) => bar === number);
      return bar?.quarters === undefined ? undefined : timeOf(timeline, bar.quarters);
    };
    const from = (startOf(first) ?? all.reduce((soonest, [at]) => Math.min(soonest, at), 1e9)) - EARLY_S;
    const barLine = last === undefined ? undefined : startOf(last + 1);
    const until = barLine ?? all.reduce((end, [at, , length]) => Math.max(end, at + length), 0) + RINGS_ON_S;
    const sampled = !sound ? all : way === "together" ? notes : [];
    const wanted = sampled.filter(([at]) => at >= from && at < until - (barLine ? EARLY_S : 0));
    const zero = await playFrom(from, wanted, () => this.#playing === playing && this.#show(null));
    if (zero === null || this.#playing !== playing) return;
    if (sound) {
      const [start, end] = [from, until].map((at) => Math.max(0, (at - sound.starts_s) * sound.rate));
      const part = sound.samples.subarray(start, end);
      if (part.length) audio.samples("reference", zero + Math.max(from, sound.starts_s), part, sound.rate);
    }
    const follow = () => {
      if (this.#playing !== playing) return;
      const at = audio.now() - audio.reportedDelay - zero;
      if (at > until || !this.ways.isConnected) return this.stop();
      this.#sheet.replayAt(placeAt(timeline, at));
      requestAnimationFrame(follow);
    };
    follow();
  }

  /** @param {{ way: Way } | null} playing */
  #show(playing) {
    this.#playing = playing;
    for (const [way, element] of this.#buttons) element.ariaPressed = String(way === playing?.way);
    if (!playing) this.#sheet.replayAt(null);
  }

  /** @returns {Promise<Sound | null>} */
  async #sound() {
    if (this.#tape?.usable) return this.#tape.sound();
    const starts_s = this.#take.sound_starts_s;
    if (starts_s === null) return null;
    if (!this.#fetched) {
      const file = await (await request("GET", `${this.#address}/sound`)).arrayBuffer();
      const decoded = await new OfflineAudioContext(1, 1, RATE).decodeAudioData(file);
      this.#fetched = { samples: decoded.getChannelData(0), rate: RATE, starts_s };
    }
    return this.#fetched;
  }

  #showKeeping() {
    const [tape, hadFocus] = [this.#tape, this.keeping.contains(document.activeElement)];
    /** @param {string} text */
    const said = (text) => h("small.grow", { role: "status" }, text);
    if (this.#take.sound_starts_s !== null) {
      const remove = button("Remove the sound", () => this.#remove());
      fill(this.keeping, said("Its sound is kept with the take."), remove);
    } else if (tape?.usable) {
      const keep = button("Keep the sound", () => this.#keep(tape, keep));
      fill(this.keeping, said("If you keep it, those who see your practice can hear it."), keep);
    } else {
      fill(this.keeping, tape?.tooLong && said("This take is too long for its sound to be kept."));
    }
    if (hadFocus) this.keeping.querySelector("button")?.focus();
  }

  /**
   * @param {Tape} tape
   * @param {HTMLElement} control
   */
  async #keep(tape, control) {
    if (control.ariaBusy) return;
    control.ariaBusy = "true";
    try {
      const { starts_s, rate } = tape;
      await api("PUT", `${this.#address}/sound${query({ starts_s, rate })}`, tape.whole());
      this.#take.sound_starts_s = starts_s;
    } finally {
      this.#showKeeping();
    }
  }

  async #remove() {
    if (!(await removeSound(this.#address))) return;
    this.stop();
    this.#take.sound_starts_s = null;
    this.#showKeeping();
  }
}
