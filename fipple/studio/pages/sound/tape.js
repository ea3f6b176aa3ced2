// What the microphone hears during one take. It stays in this page unless the learner keeps it.

import { audio } from "./audio.js";
import { overhearing } from "./microphone.js";

/** @typedef {{ samples: Float32Array<ArrayBuffer>, rate: number, starts_s: number }} Sound */

const LONGEST_S = 600;
const [BEFORE_S, AFTER_S] = [1, 1];

export class Tape {
  /** @type {Int16Array<ArrayBuffer>[]} */
  #blocks = [];
  rate = audio.context.sampleRate;
  #zero;
  #until = Number.POSITIVE_INFINITY;
  starts_s = 0;
  tooLong = false;

  /** @param {number} zero When the take's first beat reaches the microphone, by the audio clock. */
  constructor(zero) {
    this.#zero = zero;
    overhearing.add(this.#hear);
  }

  get usable() {
    return this.#blocks.length > 0;
  }

  /** The last note may still ring. */
  finish() {
    this.#until = Math.min(this.#until, audio.now() + AFTER_S);
  }

  drop() {
    overhearing.delete(this.#hear);
    this.#blocks = [];
  }

  /** @returns {Sound} */
  sound() {
    const samples = new Float32Array(this.#blocks.length * this.#blocks[0].length);
    this.#blocks.forEach((block, index) => {
      samples.set(block, index * block.length);
    });
    const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 800);
    return { samples: samples.map((s) => (0.7 * s) / peak), rate: this.rate, starts_s: this.starts_s };
  }

  whole() {
    return new Blob(this.#blocks);
  }

  /**
   * @param {number} at
   * @param {Int16Array<ArrayBuffer>} pairs
   */
  #hear = (at, pairs) => {
    if (at < this.#zero - BEFORE_S) return;
    if (at > this.#until) return void overhearing.delete(this.#hear);
    if (!this.usable) this.starts_s = at - this.#zero;
    this.#blocks.push(pairs.filter((_, index) => index % 2 === 0));
    this.tooLong = at - this.#zero - this.starts_s > LONGEST_S - 1;
    if (this.tooLong) this.drop();
  };
}
