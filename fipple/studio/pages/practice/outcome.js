// What came of the latest take, and where to go from there. A review outlasts the drills of its slips.

import { barsText, button, capital, card, count, fill, h } from "../dom.js";
import { drillTempo, reviewOf } from "../review.js";

/**
 * @typedef {{first_bar: number, last_bar: number, where: string}} Bars
 * @typedef {Bars & {marks: object[], right: number, written: number, mistakes: {bar: number, text: string}[]}} Review
 * @typedef {{bars: number[], tempo: number}} Settings
 */

export class Outcome {
  #onward = h("div.onward");
  #aside = h("div.aside");
  #review = h("div");
  element = h("div.outcome", { hidden: true }, this.#onward, this.#aside, this.#review);
  /** @type {{bars: Bars, back: Element} | null} */
  #drilling = null;

  /**
   * @param {import("./connection.js").Connection} connection
   * @param {import("../sheet.js").Sheet} sheet
   */
  constructor(connection, sheet) {
    this.connection = connection;
    this.sheet = sheet;
  }

  /**
   * Returns its gist, to be announced.
   * @param {Review} review
   * @param {Settings} settings
   */
  show(review, settings) {
    const { bars, back } = this.#drilling ?? {};
    this.sheet.bringUp(review.mistakes[0]?.bar ?? review.first_bar);
    if (bars?.first_bar === review.first_bar && bars.last_bar === review.last_bar) {
      const gist = `${capital(barsText(review.where))}: ${review.right} of ${count(review.written, "note")} right.`;
      const slips = review.mistakes.map(({ text }) => ` ${capital(text)}.`);
      this.#put(this.#aside, h("div.row.drilled", h("p.grow", h("b", gist), slips), back));
      return gist;
    }
    this.#drilling = null;
    fill(this.#aside);
    const drill = (/** @type {Bars} */ chosen) => this.#drill(chosen, review, settings);
    this.#put(this.#review, reviewOf(review, this.sheet, settings.tempo, drill));
    return this.#review.querySelector("h2")?.textContent;
  }

  /** @param {string[]} lines */
  noteByNote(lines) {
    const paragraphs = lines.map((line) => h("p", line));
    this.#put(this.#aside, card("Note by note", paragraphs));
  }

  /** @param {unknown[]} content */
  leadOn(...content) {
    this.#put(this.#onward, content);
  }

  clear() {
    this.#drilling = null;
    for (const part of [this.#onward, this.#aside, this.#review]) this.#put(part, []);
  }

  /**
   * @param {Element} part
   * @param {unknown} content
   */
  #put(part, content) {
    fill(part, content);
    this.element.toggleAttribute("hidden", !this.element.textContent);
    this.element.scrollTop = 0;
  }

  /**
   * @param {Bars} bars
   * @param {Review} review
   * @param {Settings} settings
   */
  #drill(bars, review, { bars: [begin, end], tempo }) {
    const back = button(`Back to ${barsText(review.where)}`, () => {
      this.#drilling = null;
      this.#choose(begin, end, tempo);
      this.sheet.finalMarks(review.marks);
      this.#put(this.#aside, []);
    });
    this.#drilling = { bars, back };
    this.#put(this.#aside, h("div.row.drilled", back));
    this.connection.call("InterruptSession");
    this.#choose(bars.first_bar, bars.last_bar, drillTempo(tempo));
    this.connection.call("StartSession");
  }

  /**
   * @param {number} begin
   * @param {number} end
   * @param {number} tempo_multiplier
   */
  #choose(begin, end, tempo_multiplier) {
    this.connection.call("SelectSegment", { begin, end });
    this.connection.call("ModifyTempo", { tempo_multiplier });
  }
}
