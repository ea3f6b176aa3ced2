// One item of a short practice on the practice page: its place, its time, and when it is over.

import { barsText, button, capital, count, fill, guarded, h } from "../dom.js";
import { end, goOn, hadItsShare, kept, minutesLeft, standing, timeIsUp } from "../short-practice.js";

const KINDS = {
  assignment: "Homework",
  drill: "Drill",
  plan: "Your plan",
  lesson: "Next lesson",
  ladder: "Speed ladder",
  play_through: "Play-through",
};
const [GOOD_SHARE, GOOD_TAKES_OF_A_DRILL, READING_TIME_MS, CLOCK_EVERY_MS] = [0.9, 2, 8000, 5000];

/**
 * @typedef {import("../short-practice.js").ShortPractice} ShortPractice
 * @typedef {{first_bar: number, last_bar: number, completed: boolean, right: number, written: number}} Review
 * @typedef {{outcome: import("./outcome.js").Outcome, stop: () => void, signal: AbortSignal}} Page
 */

/**
 * Null unless the address is that of the item at hand.
 * @param {string | undefined} number
 * @param {Page} page
 */
export function itemAt(number, page) {
  const practice = kept();
  return practice && !practice.endedMs && practice.met.length === Number(number)
    ? new Item(practice, page)
    : null;
}

class Item {
  #clock = h("span");
  #timer = 0;
  #goodTakes = 0;
  #done = false;
  #routine = "";
  #busy = false;

  /**
   * @param {ShortPractice} practice
   * @param {Page} page
   */
  constructor(practice, page) {
    this.practice = practice;
    this.page = page;
    this.task = practice.met[practice.met.length - 1];
    this.advice = `${capital(barsText(this.task.where))}. ${this.task.advice}`;
    this.element = h(
      "div.row.item",
      h("p.grow", h("b", `${practice.met.length}. ${KINDS[this.task.kind]}`), " ", this.#clock),
      button("Skip", () => this.#goOn()),
      button("Finish", () => end(practice)),
    );
    this.#showClock();
    const ticking = setInterval(() => this.#showClock(), CLOCK_EVERY_MS);
    page.signal.addEventListener("abort", () => {
      clearInterval(ticking);
      clearTimeout(this.#timer);
    });
    for (const type of ["pointerdown", "keydown"]) {
      page.outcome.element.addEventListener(type, () => this.stay());
    }
  }

  /**
   * The call that Play makes, if the item is a ladder and its bars are still chosen.
   * @param {{bars: number[]}} state
   */
  openingWith({ bars }) {
    const { first_bar, last_bar, start_bpm, goal_bpm } = this.task;
    return goal_bpm && bars.join() === [first_bar, last_bar].join()
      ? ["StartLadder", { start_bpm, goal_bpm }]
      : null;
  }

  /** @param {{routine: string, activity: string}} state */
  follow({ routine, activity }) {
    this.#routine = routine;
    this.#busy = activity !== "idle";
    if (this.#busy) this.stay();
  }

  /** @param {Review} review */
  reviewed({ first_bar, last_bar, completed, right, written }) {
    const { task } = this;
    if (!completed || first_bar > task.first_bar || last_bar < task.last_bar) return;
    if (task.kind === "play_through") this.#done = true;
    if (task.kind !== "drill" || right < GOOD_SHARE * written) return;
    this.#goodTakes += 1;
    this.#done ||= this.#goodTakes >= GOOD_TAKES_OF_A_DRILL;
    if (!this.#done) this.page.outcome.leadOn(h("b", "Good. Once more, to make it stick."));
  }

  /** @param {boolean} passed */
  routineEnded(passed) {
    if (passed && !this.task.task) this.#done = true;
  }

  /** Whether a task is finished is for the store to say. A ladder can be left on any rung, but no lesson halfway. */
  async saved() {
    const overdue = timeIsUp(this.practice) || hadItsShare(this.practice);
    if (this.#routine === "ladder" && overdue) this.page.stop();
    if (this.#routine) return;
    if (this.task.task) this.#done = this.task.task in (await standing()).finished;
    if ((this.#done || overdue) && !this.page.signal.aborted) this.#lead();
  }

  /** Whoever plays again or looks into the review is not hurried on. */
  stay() {
    clearTimeout(this.#timer);
    this.page.outcome.element.querySelector(".soon")?.classList.remove("soon");
  }

  #lead() {
    const last = timeIsUp(this.practice);
    const why = last ? "Your time is up." : this.#done ? "Done!" : "That is enough of this for today.";
    const next = button(last ? "See what you gained" : "Next", () => this.#goOn(), "primary.soon");
    next.style.setProperty("--wait", `${READING_TIME_MS}ms`);
    this.stay();
    this.page.outcome.leadOn(h("b", why), next);
    this.#timer = setTimeout(
      guarded(() => this.#goOn()),
      READING_TIME_MS,
    );
    if (this.#busy) this.stay();
  }

  #goOn() {
    this.stay();
    return goOn(this.practice, this.page.signal);
  }

  #showClock() {
    const left = Math.ceil(minutesLeft(this.practice));
    fill(this.#clock, left ? `${count(left, "minute")} left` : "Time is up");
  }
}
