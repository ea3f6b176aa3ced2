import { api, query, session } from "../api.js";
import { button, count, fill, guarded, h, icon, problem, tick } from "../dom.js";
import { face } from "../face.js";
import { begin } from "../short-practice.js";
import { audio } from "../sound/audio.js";
import { record } from "../sound/microphone.js";

const [VOICE_PEAK, PAUSE_MS, LONGEST_MS, PLEASED_MS] = [0.05, 1300, 15000, 2500];
/** The conversation so far, while the page is being opened again. */
let carried = null;

export class TeacherPanel {
  #face = face();
  #log = h("div.log", { role: "log", "aria-label": "Conversation", tabindex: 0 });
  #offer = h("div.row");
  #talk = button([icon("microphone"), "Talk"], () => (this.finish ? this.finish() : this.#listen()), "gold", { "aria-pressed": false });
  #wave = new Float32Array(512);
  #pleasedUntil = 0;
  #thinking = false;

  constructor(connection, options, change) {
    const box = h("input.grow", { "aria-label": "Write to the teacher", placeholder: "Or write here", maxlength: 2000 });
    const onsubmit = (event) => {
      event.preventDefault();
      this.#say(box.value);
      box.value = "";
    };
    this.connection = connection;
    if (carried?.learner === session.me.id) fill(this.#log, carried.lines);
    carried = null;
    new ResizeObserver(() => (this.#log.scrollTop = this.#log.scrollHeight)).observe(this.#log);
    this.element = h(`section.card.teacher.${options.teacher ? "present" : ""}`,
      h("div.row.who", this.#face, h("div.grow", h("h2", "Teacher"),
        tick("Teach me", { checked: options.teacher, onchange: ({ target }) => change({ teacher: target.checked }) }),
        options.teacher && tick("Speak aloud", { checked: options.aloud, onchange: ({ target }) => change({ aloud: target.checked }) }))),
      options.teacher && [this.#log, this.#offer,
        h("div.row", button("Yes", () => this.#say("yes")), button("No", () => this.#say("no")), this.#talk),
        h("form.row.tight", { onsubmit }, box, h("button", { "aria-label": "Send" }, icon("send")))]);
  }

  add(who, text) {
    const last = this.#log.lastChild;
    if (who === "speech" && last?.className === who && performance.now() - this.addedAt < 1500) last.append(` ${text}`);
    else this.#log.append(h(`p.${who}`, h("span.unseen", who === "heard" ? "You: " : "Teacher: "), text));
    this.addedAt = performance.now();
    this.#thinking = who === "heard";
    this.#log.scrollTop = this.#log.scrollHeight;
  }

  carryOver() {
    carried = { learner: session.me.id, lines: [...this.#log.children] };
  }

  offerPractice(minutes) {
    fill(this.#offer, button(`Practise by myself for ${count(minutes, "minute")}`, () => begin(minutes)));
  }

  withdrawOffer() {
    fill(this.#offer);
  }

  pleased() {
    this.#pleasedUntil = performance.now() + PLEASED_MS;
  }

  animate(activity) {
    audio.speechLevel.getFloatTimeDomainData(this.#wave);
    const level = Math.max(...this.#wave);
    if (level > 0.01) this.spokeAt = performance.now();
    if (activity !== "idle") this.#thinking = false;
    const mood = this.finish ? "listening" : performance.now() - this.spokeAt < 300 ? "speaking" : activity === "practice" ? "watching"
      : performance.now() < this.#pleasedUntil ? "pleased" : this.#thinking ? "thinking" : "idle";
    if (this.#face.dataset.mood !== mood) this.#face.dataset.mood = mood;
    if (mood === "speaking") this.#face.style.setProperty("--open", Math.min(1, 0.2 + 3 * level).toFixed(2));
  }

  #say(text) {
    if (text.trim()) this.connection.send("say", { text });
  }

  /** The turn ends with a pause, or with the button again. */
  async #listen() {
    let [voiceAt, opened] = [Infinity, performance.now()];
    const showListening = (listening) => {
      this.#talk.ariaPressed = listening;
      fill(this.#talk, icon(listening ? "stop" : "microphone"), listening ? "Listening" : "Talk");
    };
    this.connection.call("InterruptSession");
    audio.silenceAll();
    this.finish = () => {};
    const stop = await record({ forSpeech: true }, (peak) => {
      if (peak > VOICE_PEAK) voiceAt = performance.now();
      if (performance.now() - voiceAt > PAUSE_MS || performance.now() - opened > LONGEST_MS) this.finish?.();
    }).finally(() => (this.finish = null));
    opened = performance.now();
    showListening(true);
    this.finish = guarded(async (keep = true) => {
      const { sound, rate } = stop();
      this.finish = null;
      showListening(false);
      if (!keep) return;
      this.#thinking = true;
      const words = await api("POST", `/words${query({ rate })}`, sound).finally(() => (this.#thinking = false));
      if (!words) throw problem("No words were heard. Press Talk and try again, or write.");
      this.#say(words);
    });
  }
}
