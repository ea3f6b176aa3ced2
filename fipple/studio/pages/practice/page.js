import { api, device, link, own, session } from "../api.js";
import { button, card, dialog, fill, guarded, h, toast } from "../dom.js";
import { planLink } from "../home.js";
import { readLook, writeLook } from "../look.js";
import { drillTempo, reviewOf } from "../review.js";
import { Sheet, widthFor } from "../sheet.js";
import { audio } from "../sound/audio.js";
import { delayKind, measureDelay } from "../sound/delay.js";
import { Connection } from "./connection.js";
import { Controls } from "./controls.js";
import { Guide } from "./guide.js";
import { inputsFor, openInput } from "./inputs.js";
import { TeacherPanel } from "./teacher.js";
import { Transport } from "./transport.js";

const UNDER_WAY = "fipple-take-under-way";
const LESSON = /^\w+ lesson (\d+):/;
const REOPENING = ["input", "teacher"];
const chooseInput = (instrument, input) => device.write({ inputs: { ...device.read().inputs, [instrument]: input } });

export async function practice({ values, again, signal }) {
  const page = new Practice(values, again, signal);
  if (values.step) page.showPlanStep((await api("GET", own("/home"))).plans.find(({ title }) => title === values.song), values.step - 1);
  // The page has to be in place before its width is known.
  setTimeout(guarded(() => signal.aborted || page.begin()));
  return page.element;
}

class Practice {
  #title = h("h1");
  #credit = h("p.quiet");
  #advice = h("p.advice", { role: "status" });
  #trouble = h("div.trouble", { role: "alert" });
  #beat = h("div.beat", { "aria-hidden": true });
  #meter = h("meter", { min: -70, max: 0, high: -4, optimum: -25, value: -70, "aria-label": "Microphone level" });
  #tuning = h("small.quiet");
  #result = h("div");
  #announcer = h("p.unseen", { role: "status" });
  #closeInput = () => {};
  #microphoneReady = false;

  constructor(values, again, signal) {
    Object.assign(this, { values, again, signal });
    this.instrument = values.instrument in session.instruments ? values.instrument : session.me.instrument;
    const [inputs, stored] = [inputsFor(this.instrument), device.read()];
    this.options = {
      input: stored.inputs?.[this.instrument] in inputs ? stored.inputs[this.instrument] : Object.keys(inputs)[0],
      teacher: Boolean(values.teacher),
      aloud: stored.aloud ?? true,
      monitor: stored.monitor ?? false,
      letters: values.letters ? values.letters === "yes" : (readLook().letters ?? (session.me.child || this.instrument !== "piano")),
      colours: readLook().colours,
      size: readLook().size,
      loop: false,
    };
    const { options } = this;
    const change = (changes) => this.#change(changes);
    this.connection = new Connection(() => this.#hello(), (message) => this[`on_${message.type}`]?.(message));
    const call = (name, given) => this.connection.call(name, given);
    const measure = () => measureDelay(options.input).then(() => signal.aborted || again());
    this.sheet = new Sheet((bar) => this.transport.busy || call("SelectSegment", { begin: bar, end: bar > this.state.bars[1] ? -1 : this.state.bars[1] }));
    this.guide = new Guide(this.connection);
    this.transport = new Transport(this.connection, () => this.#opening());
    this.controls = new Controls(call, { options, change, inputs, measure, rungs: values });
    this.teacher = new TeacherPanel(this.connection, options, change);
    this.element = h("div.practice",
      h("div.stand",
        h("div.row", h("div.grow", fill(this.#title, values.song ?? "Practice"), this.#credit, this.#advice),
          options.input === "microphone" && h("div.level", this.#meter, this.#tuning)),
        this.#trouble,
        h("section.card.score", this.sheet.element, this.#beat, h("div.dock", this.guide.element, this.transport.element)),
        this.#announcer, this.#result),
      h("div.side", options.teacher ? [this.teacher.element, this.controls.element] : [this.controls.element, this.teacher.element]));
  }

  showPlanStep(plan, index) {
    this.planStep = plan?.lessons[index];
    if (!this.planStep) return;
    this.nextInPlan = plan.lessons[index + 1] ? planLink(plan, index + 1) : link("home");
    fill(this.#advice, [this.planStep.goal, ...this.planStep.steps, "A good take with the metronome finishes this lesson."].join(" "));
  }

  async begin() {
    const { signal, options, connection } = this;
    signal.addEventListener("abort", () => this.#leave());
    addEventListener("keydown", (event) => event.key === "Escape" && this.transport.busy && this.transport.pause(), { signal });
    if (sessionStorage.getItem(UNDER_WAY)) toast("The page was reloaded during a take. What you had played is saved.");
    sessionStorage.removeItem(UNDER_WAY);
    const inputs = inputsFor(this.instrument);
    if (!(device.read().inputs?.[this.instrument] in inputs) && Object.keys(inputs).length > 1) return this.#askForInput(inputs);
    if (device.read().delays?.[delayKind(options.input)] === undefined) await measureDelay(options.input);
    if (signal.aborted) return;
    connection.open();
    this.resizing = new ResizeObserver(() => this.#resize());
    this.resizing.observe(this.sheet.element);
    this.#frame();
    try {
      const tell = (text) => this.#tell(text);
      this.#closeInput = await openInput(options.input, this.instrument, connection, { inATake: () => this.state?.activity === "practice", tell });
      if (signal.aborted) this.#closeInput();
    } catch (error) {
      this.inputTrouble = error.message;
      this.#tell(error.message);
    }
  }

  on_ready() {
    this.#tell(this.inputTrouble ?? (this.lost ? `Connected again.${this.cutShort ? " That take was cut short; Progress lists what was saved." : ""}` : this.toldText));
    this.cutShort = this.lost = this.#microphoneReady = false;
    this.#showTransport();
  }

  on_dropped() {
    this.lost = true;
    this.#halt("The connection was lost. Trying again…");
  }

  on_closed({ text }) {
    this.#halt(text);
  }

  on_state(state) {
    const before = this.state;
    this.state = state;
    if (before?.song !== state.song || before.instrument !== state.instrument) this.#newSong(before);
    audio.setLevels(state.levels);
    this.connection.streaming = state.partner === "orchestra" && state.activity === "practice";
    this.sheet.select(...state.bars, state.hands, state.span.map((edge, end) => (state.trim[end] ? edge : null)));
    fill(this.#credit, state.credit && `${state.credit}, for you alone.`);
    this.sheet.element.classList.toggle("from-memory", state.score_hidden);
    this.sheet.element.classList.toggle("no-overlay", !state.overlay);
    this.guide.lay(state, this.options.input === "keys");
    this.controls.show(state);
    this.#showTransport();
    if (state.activity === "practice") sessionStorage.setItem(UNDER_WAY, "yes");
    else sessionStorage.removeItem(UNDER_WAY);
    if (!state.routine) this.#keepInAddress({ song: state.song, instrument: state.instrument, first: state.bars[0], last: state.bars[1], hands: state.hands, mode: state.mode, tempo: state.tempo, partner: state.partner });
    // The teacher has changed the instrument, and with it the way that it is heard.
    if (state.instrument !== this.instrument || state.acoustic !== (this.options.input === "microphone")) {
      chooseInput(state.instrument, state.acoustic ? "microphone" : state.instrument === "piano" ? "midi" : "keys");
      toast(`You are now on the ${session.instruments[state.instrument]}.`);
      this.again();
    }
  }

  on_sheet(data) {
    if (this.sheet.data && data.notes.join() !== this.sheet.notes.join()) this.sheet.clearMarks();
    this.sheet.draw(data, this.#labels());
  }

  on_backing({ exists }) {
    this.controls.hasBacking(exists);
  }

  on_started(run) {
    this.transport.started(run);
    this.on_pointed(null);
    if (!run.listening) this.sheet.clearMarks();
    // The flute's keys must not go into the teacher's box, nor the focus stay on a control that is now locked.
    const playsKeys = !run.listening && this.options.input === "keys";
    if (playsKeys || !document.activeElement.matches(".teacher *, .transport *")) (playsKeys ? this.sheet.element : this.transport.main).focus({ preventScroll: true });
    if (!this.inputTrouble && !this.state.routine) this.#tell("");
    this.sheet.flash(null);
    fill(this.#announcer, run.listening ? "" : "Your turn.");
    this.element.querySelector(".score").scrollIntoView({ block: "nearest" });
  }

  on_demonstrating({ source, bars }) {
    this.sheet.select(...bars, this.state.hands);
    fill(this.#credit, h("b", source === "take" ? "As you played it." : "As it is written."));
  }

  on_pointed(pointed) {
    this.pointed = pointed;
    this.sheet.point(pointed);
    const parts = { ...this.controls.pointable, ...this.transport.pointable, score: this.sheet.element, chart: this.guide.element };
    const lit = parts[pointed?.part ?? (pointed?.step && "chart")];
    for (const part of Object.values(parts)) part.classList.toggle("pointed", part === lit);
    (pointed?.part ? lit : pointed && this.sheet.element)?.scrollIntoView({ block: "nearest" });
  }

  on_inspected({ lines }) {
    fill(this.#result, card("Note by note", lines.map((line) => h("p", line))));
    this.#result.scrollIntoView({ block: "nearest" });
  }

  on_moved({ position }) {
    this.transport.position = position;
  }

  on_played(note) {
    if (note.quarters !== undefined) this.sheet.provisional(note);
    if (this.options.input === "keys" || (this.options.input === "midi" && this.options.monitor)) audio.press(note.pitch, note.loudness);
    this.guide.held(note.pitch, true);
  }

  on_lifted({ pitch }) {
    audio.lift(pitch);
    this.guide.held(pitch, false);
  }

  on_judged(mark) {
    this.sheet.judged(mark);
  }

  on_fingers({ fingers, hints }) {
    this.sheet.suggest(hints);
    this.guide.finger(fingers);
  }

  on_guide(push) {
    this.guide.push(push);
  }

  on_review(review) {
    this.sheet.finalMarks(review.marks);
    if (review.silent && !review.completed) return;
    fill(this.#result, reviewOf(review, this.sheet, this.state.tempo, (bars) => this.#drill(bars)));
    fill(this.#announcer, this.#result.querySelector("h2").textContent);
    if (this.planStep && review.passed && !review.in_routine) this.#result.querySelector(".row").append(this.#onwardInPlan());
    if (review.rating >= 3.5) this.teacher.pleased();
    if (!review.in_routine) this.#result.querySelector("h2").scrollIntoView({ block: "nearest" });
  }

  on_level({ decibels, clipped, exact_pitch, ready }) {
    const cents = Math.round(100 * (exact_pitch - Math.round(exact_pitch)));
    const tuning = exact_pitch === null ? "Microphone" : Math.abs(cents) < 10 ? "In tune" : `${Math.abs(cents)} cents ${cents > 0 ? "sharp" : "flat"}`;
    this.#meter.value = decibels;
    fill(this.#tuning, !ready ? "Listening to the room…" : clipped ? "Too loud" : tuning);
    if (ready !== this.#microphoneReady) {
      this.#microphoneReady = ready;
      this.#showTransport();
    }
  }

  on_explanation({ text }) {
    this.explanation = text;
    fill(this.#advice, h("b", this.stepText), " ", text);
  }

  on_routine({ text }) {
    this.stepText = text;
    fill(this.#advice, h("b", text), " ", this.explanation);
  }

  on_routine_ended({ text }) {
    this.explanation = "";
    fill(this.#advice, h("b", text), LESSON.test(this.state.song) && [" ", h("a", { href: link("home") }, "Back to your lessons")]);
  }

  on_notice({ text }) {
    toast(text);
    if (this.state) this.controls.show(this.state);
  }

  on_heard({ text }) {
    this.on_pointed(null);
    this.teacher.add("heard", text);
  }

  on_speech({ text }) {
    this.teacher.add("speech", text);
  }

  get #delay() {
    const measured = device.read().delays?.[delayKind(this.options.input)];
    if (typeof measured === "number") return { delay_s: measured, measured: true };
    return { delay_s: this.options.input === "microphone" ? 0 : audio.reportedDelay, measured: false };
  }

  #hello() {
    const { values, options } = this;
    this.width = widthFor(this.sheet.element.clientWidth, this.instrument);
    const delay = this.#delay;
    this.heardAfter = options.input === "microphone" ? audio.reportedDelay : delay.delay_s;
    return {
      song: values.song, instrument: this.instrument, microphone: options.input === "microphone", midi: options.input === "midi", teacher: options.teacher, aloud: options.aloud, width: this.width, ...delay,
      bars: values.first ? [Number(values.first), Number(values.last)] : null,
      hands: values.hands, mode: values.mode, partner: values.partner, tempo: Math.min(2, Math.max(0.5, Number(values.tempo) || 1)),
    };
  }

  #opening() {
    const number = this.values.lesson && LESSON.exec(this.state.song)?.[1];
    if (number && !this.options.loop) return ["StartLesson", { number: Number(number) }];
    return this.options.loop ? ["StartRoutine", { name: "loop" }] : ["StartSession"];
  }

  #askForInput(inputs) {
    const choose = (input) => {
      chooseInput(this.instrument, input);
      if (!this.signal.aborted) this.again();
    };
    const box = dialog("How should Fipple hear you?", h("div.stack", Object.entries(inputs).map(([input, label]) => button(label, () => box.close(input), "large"))));
    box.addEventListener("close", () => this.signal.aborted || choose(box.returnValue || this.options.input));
  }

  #change(changes) {
    Object.assign(this.options, changes);
    const { input, aloud, monitor, teacher, letters } = this.options;
    device.write({ aloud, monitor });
    writeLook(changes);
    chooseInput(this.instrument, input);
    this.#keepInAddress({ teacher: teacher ? 1 : "", letters: letters ? "yes" : "no" });
    if (REOPENING.some((name) => name in changes)) return this.again();
    this.connection.send("aloud", { aloud });
    if (!aloud) audio.silence("speech");
    this.sheet.draw(this.sheet.data, this.#labels());
    if ("size" in changes) this.#resize();
  }

  /** So that a reload or a new connection comes back to the same place. */
  #keepInAddress(changes) {
    history.replaceState(null, "", link("practice", Object.assign(this.values, changes)));
  }

  #labels() {
    return { letters: this.options.letters, keys: this.options.input === "keys" && this.instrument === "flute" };
  }

  #newSong(before) {
    fill(this.#title, this.state.song);
    document.title = `${this.state.song} · Fipple`;
    if (!before) return;
    this.on_pointed(null);
    this.sheet.clearMarks();
    fill(this.#result);
    fill(this.#advice);
    this.planStep = null;
    this.#keepInAddress({ step: "" });
  }

  #onwardInPlan() {
    const { state, planStep, connection } = this;
    const whole = state.bars[0] <= planStep.first_bar && state.bars[1] >= planStep.last_bar;
    if (whole && state.mode === "off" && state.partner === "off") return h("a.button.primary", { href: this.nextInPlan }, "Finished! Next lesson");
    return button("Now with the metronome", () => {
      connection.call("SelectSegment", { begin: planStep.first_bar, end: planStep.last_bar });
      connection.call("SetHapticMode", { mode: "off" });
      connection.call("StartSession");
    }, "primary");
  }

  #drill({ first_bar, last_bar }) {
    const { connection } = this;
    connection.call("InterruptSession");
    connection.call("SelectSegment", { begin: first_bar, end: last_bar });
    connection.call("ModifyTempo", { tempo_multiplier: drillTempo(this.state.tempo) });
    connection.call("StartSession");
  }

  #showTransport() {
    const hears = this.options.input !== "microphone" || this.#microphoneReady;
    this.transport.show(this.state, this.connection.ready && hears);
    this.controls.setConnected(this.connection.ready);
    if (!hears && !this.#tuning.textContent) fill(this.#tuning, audio.context.state === "running" ? "Starting…" : "Tap the page to start");
  }

  #tell(text) {
    this.toldText = this.lost ? "" : text;
    fill(this.#trouble, text && h("p", text), text && !this.lost && button("Try again", () => this.again({ afresh: true })));
  }

  #halt(text) {
    this.cutShort ||= this.state?.activity === "practice";
    this.state &&= { ...this.state, activity: "idle", routine: "" };
    sessionStorage.removeItem(UNDER_WAY);
    this.#showTransport();
    this.#tell(text);
  }

  #resize() {
    const width = widthFor(this.sheet.element.clientWidth, this.instrument);
    clearTimeout(this.resizeTimer);
    if (width !== this.width) this.resizeTimer = setTimeout(() => this.connection.send("resize", { width: (this.width = width) }), 200);
  }

  #frame() {
    if (this.signal.aborted) return;
    const { quarters = null, step, beat } = this.transport.place(this.connection.now() - this.heardAfter);
    this.sheet.playheadAt(quarters);
    this.guide.show(this.pointed?.step ?? (this.state?.score_hidden ? undefined : step));
    if (this.#beat.textContent !== String(beat || "")) fill(this.#beat, beat);
    this.teacher.animate(this.state?.activity);
    requestAnimationFrame(() => this.#frame());
  }

  #leave() {
    this.connection.close();
    this.#closeInput();
    this.teacher.finish?.(false);
    this.resizing?.disconnect();
    sessionStorage.removeItem(UNDER_WAY);
    audio.setLevels({});
  }
}
