// On the practice page: hearing the take that has just been played.

import { api, own } from "./api.js";
import { fill, guarded, h } from "./dom.js";
import { Playback } from "./playback.js";
import { Tape } from "./sound/tape.js";

/** @typedef {{ tape: Tape | null }} Ended */

export class LastTake {
  element = h("div.last-take");
  /** @type {Playback | null} */
  #playback = null;
  /** @type {Tape | null} */
  #running = null;
  /** @type {Ended | null} */
  #ended = null;
  /** @type {Ended[]} */
  #unsaved = [];
  #song = "";
  #sheet;
  #below;
  #heardAt;

  /**
   * @param {import("./sheet.js").Sheet} sheet
   * @param {Element} below It gets the choice to keep the sound.
   * @param {(seconds: number) => number} heardAt From the machine's time to the microphone's.
   * @param {AbortSignal} leaving
   */
  constructor(sheet, below, heardAt, leaving) {
    this.#sheet = sheet;
    this.#below = below;
    this.#heardAt = heardAt;
    leaving.addEventListener("abort", () => this.#running?.drop());
  }

  /** @param {Record<string, any>} message Each one that the studio sends. */
  follow(message) {
    switch (message.type) {
      case "ready":
        this.#unsaved = [];
        return;
      case "state":
        if (this.#song !== message.song) this.#clear();
        this.#song = message.song;
        return;
      case "started":
        this.#playback?.stop();
        this.#running?.drop();
        this.#running = message.listening ? null : new Tape(this.#heardAt(message.origin_s));
        return;
      case "review":
        return this.#end(message.silent);
      case "take_stored":
        return guarded(() => this.#offer(message.take))();
    }
  }

  /** @param {boolean} silent Such a take is never saved. */
  #end(silent) {
    const tape = this.#running;
    this.#running = null;
    this.#clear();
    if (silent) return tape?.drop();
    tape?.finish();
    this.#ended = { tape };
    this.#unsaved.push(this.#ended);
  }

  /** @param {string} identity */
  async #offer(identity) {
    const ended = this.#unsaved.shift();
    if (!ended || ended !== this.#ended) return;
    const address = own(`/takes/${identity}`);
    const take = await api("GET", `${address}/playback`);
    if (ended !== this.#ended) return;
    // Listen, beside these buttons, plays it as written.
    this.#playback = new Playback(address, { ...take, written: undefined }, this.#sheet, ended);
    fill(this.element, this.#playback.ways);
    this.#below.append(this.#playback.keeping);
  }

  #clear() {
    this.#playback?.stop();
    this.#playback?.keeping.remove();
    this.#playback = this.#ended = null;
    fill(this.element);
  }
}
