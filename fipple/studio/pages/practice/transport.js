// Play, listen, pause and resume, and where the music has got to.
// A pause stops the audio clock. The machine keeps time by that, so it simply stands still.

import { button, fill, h, icon } from "../dom.js";
import { interpolate } from "../sheet.js";
import { audio } from "../sound/audio.js";

const COUNTS_BEFORE_RESUMING = 3;

export class Transport {
  run = null;
  position = 0;
  #awaiting = false;
  main = button(null, () => this.toggle(), "primary.large");
  #listen = button([icon("listen"), "Listen"], () => this.#start("PlayReference"), "large");
  #stop = button([icon("stop"), "Stop"], () => this.stop(), "large");
  element = h("div.transport", this.main, this.#listen, this.#stop);
  pointable = { start: this.main, listen: this.#listen };

  /** `opening` gives the call that Play makes. */
  constructor(connection, opening) {
    Object.assign(this, { connection, opening });
    this.show(null, false);
  }

  get busy() {
    return Boolean(this.state) && this.state.activity !== "idle";
  }

  show(state = this.state, ready = this.ready) {
    Object.assign(this, { state, ready });
    if (this.busy || !this.connection.ready) this.answered();
    if (!this.busy) {
      this.run = null;
      audio.release();
    }
    const label = !this.busy ? "Play" : audio.held ? "Resume" : "Pause";
    if (this.main.textContent !== label) fill(this.main, icon(label === "Pause" ? "pause" : "play"), label);
    this.main.disabled = !ready;
    const hadFocus = [this.#listen, this.#stop].includes(document.activeElement);
    this.#listen.hidden = this.busy;
    this.#stop.hidden = !this.busy;
    this.#listen.disabled = !this.connection.ready;
    if (hadFocus) (this.busy ? this.#stop : this.#listen).focus();
  }

  started(run) {
    Object.assign(this, { run, position: 0, seconds: run.timeline.map(([at]) => at), quarters: run.timeline.map(([, at]) => at) });
  }

  /** The playhead, the next step and the count-in's beat, at a time as it is heard. */
  place(now) {
    const { run } = this;
    if (!run) return {};
    const at = now - run.origin_s;
    const step = run.timed ? run.steps.findLast((each) => each.onset_s <= at + 0.12) ?? run.steps[0] : run.steps.findLast((each) => each.position <= this.position);
    const beat = audio.held ? audio.count : at < 0 && run.clicks.findLast(([click]) => click <= at)?.[1];
    return { step, beat, quarters: run.timed && run.steps.length ? interpolate(this.seconds, this.quarters, at) : step?.quarters };
  }

  toggle() {
    if (!this.busy) return this.#start(...this.opening());
    return audio.held ? this.#resume() : this.pause();
  }

  /** The music has started, or has been refused. */
  answered() {
    this.#awaiting = false;
  }

  #start(...call) {
    if (!this.#awaiting) this.connection.call(...call);
    this.#awaiting = true;
  }

  pause() {
    this.connection.send("let_go", { pausing: true });
    audio.hold();
    this.show();
  }

  stop() {
    this.connection.call("InterruptSession");
  }

  /** With the metronome, clicks lead back in, in step with the one that is to come next. */
  async #resume() {
    const at = this.connection.now() - this.run.origin_s;
    const times = this.run.clicks.map(([click]) => click);
    const coming = times.findIndex((click) => click > at);
    const next = Math.max(1, coming < 0 ? times.length - 1 : coming);
    const ahead = Array.from({ length: times.length > 1 ? COUNTS_BEFORE_RESUMING : 0 }, (_, index) => COUNTS_BEFORE_RESUMING - index);
    await audio.releaseAfter(ahead.map((beats) => Math.min(0, times[next] - at - beats * (times[next] - times[next - 1]))));
    this.show();
  }
}
