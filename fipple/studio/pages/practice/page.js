import { api, device, link, own, session } from "../api.js";
import { keepAwake } from "../awake.js";
import { button, fill, guarded, h, toast } from "../dom.js";
import { planLink } from "../home.js";
import { LastTake } from "../last-take.js";
import { readLook, writeLook } from "../look.js";
import { Sheet, widthFor } from "../sheet.js";
import { audio } from "../sound/audio.js";
import { delayKind, measureDelay } from "../sound/delay.js";
import { Connection } from "./connection.js";
import { Controls } from "./controls.js";
import { Guide } from "./guide.js";
import { askForInput, byMicrophone, inputAfterChange, savedInput, saveInput } from "./input-choice.js";
import { inputsFor, openInput } from "./inputs.js";
import { itemAt } from "./item.js";
import { counts, isAsTheLessonHasIt, ladderOpening, metronomeButton, onwardOnPath, wholeLessonButton } from "./lessons.js";
import { Outcome } from "./outcome.js";
import { TeacherPanel } from "./teacher.js";
import { Transport } from "./transport.js";

const UNDER_WAY = "fipple-take-under-way";
const REOPENING = ["input", "teacher"];

export async function practice({ values, again, signal }) {
  const page = new Practice(values, again, signal);
  if (values.step) page.showPlanStep((await api("GET", own("/home"))).plans.find(({ title }) => title === values.song), values.step - 1);
  // The page has to be in place before its width is known.
  setTimeout(guarded(() => signal.aborted || page.begin()));
  return page.element;
}

/** It would start the music twice, or land on the Pause or Stop that has taken the button's place. */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}

class Practice {
  #title = h("h1");
  #credit = h("p.quiet");
  #advice = h("p.advice", { role: "status" });
  #trouble = h("div.trouble", { role: "alert" });
  #beat = h("div.beat", { "aria-hidden": true });
  #meter = h("meter", { min: -70, max: 0, high: -4, optimum: -25, value: -70, "aria-label": "Microphone level" });
  #tuning = h("small.quiet");
  #announcer = h("p.unseen", { role: "status" });
  #closeInput = () => {};
  #microphoneReady = false;

  constructor(values, again, signal) {
    Object.assign(this, { values, signal });
    this.again = (options) => {
      this.teacher.carryOver();
      return again(options);
    };
    this.instrument = values.instrument in session.instruments ? values.instrument : session.me.instrument;
    const [inputs, stored] = [inputsFor(this.instrument), device.read()];
    this.options = {
      input: values.input in inputs ? values.input : (savedInput(this.instrument) ?? Object.keys(inputs)[0]),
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
    this.connection = new Connection(() => this.#hello(), (message) => {
      this.lastTake.follow(message);
      this[`on_${message.type}`]?.(message);
    });
    const call = (name, given) => this.connection.call(name, given);
    const measure = () => measureDelay(options.input).then(() => signal.aborted || this.again());
    this.sheet = new Sheet((bar) => this.transport.busy || call("SelectSegment", { begin: bar, end: bar > this.state.bars[1] ? -1 : this.state.bars[1] }));
    this.guide = new Guide(this.connection);
    this.transport = new Transport(this.connection, () => this.#opening());
    this.controls = new Controls(call, { options, change, inputs, measure, rungs: values });
    this.teacher = new TeacherPanel(this.connection, options, change);
    this.outcome = new Outcome(this.connection, this.sheet);
    this.item = itemAt(values.item, { outcome: this.outcome, stop: () => this.transport.stop(), signal });
    this.lastTake = new LastTake(this.sheet, this.outcome.element, (at) => this.connection.epoch + at + this.#delay.delay_s, signal);
    this.lastTake.element.addEventListener("click", () => this.item?.stay());
    fill(this.#advice, this.item?.advice ?? (values.climb && `Play climbs the speed ladder, up to ${values.goal_bpm} beats a minute.`));
    this.element = h("div.practice",
      h("div.stand", this.item?.element,
        h("div.row", h("div.grow", fill(this.#title, values.song ?? "Practice"), this.#credit, this.#advice),
          options.input === "microphone" && h("div.level", this.#meter, this.#tuning)),
        this.#trouble,
        h("section.card.score", this.sheet.element, this.#beat, h("div.dock", this.guide.element, this.transport.element, this.lastTake.element)),
        this.#announcer, this.outcome.element),
      h("div.side", options.teacher ? [this.teacher.element, this.controls.element] : [this.controls.element, this.teacher.element]));
    this.element.addEventListener("click", ignoreSecondClick, { capture: true });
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
    if (!this.values.input && !savedInput(this.instrument) && Object.keys(inputsFor(this.instrument)).length > 1) {
      const input = await askForInput(this.instrument);
      if (signal.aborted) return;
      saveInput(this.instrument, input || options.input);
      return this.again();
    }
    if (device.read().delays?.[delayKind(options.input)] === undefined) await measureDelay(options.input);
    if (signal.aborted) return;
    connection.open();
    this.resizing = new ResizeObserver(() => this.#resize());
    this.resizing.observe(this.sheet.element);
    this.#frame();
    keepAwake(signal);
    await this.#openInput();
  }

  async #openInput() {
    const { signal, options, connection } = this;
    this.#closeInput();
    this.inputTrouble = null;
    try {
      const octave = (lowest) => this.guide.octave(lowest);
      const tell = (text) => this.#tell(text);
      this.#closeInput = await openInput(options.input, this.instrument, connection, { inATake: () => this.state?.activity === "practice", tell, octave });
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
    if (state.instrument !== this.instrument || state.acoustic !== (this.options.input === "microphone")) this.#changeInstrument();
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
    if (!state.routine) this.#keepSettings();
    this.item?.follow(state);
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
    this.outcome.noteByNote(lines);
    this.outcome.element.scrollIntoView({ block: "nearest" });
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
    this.teacher.withdrawOffer();
    fill(this.#announcer, this.outcome.show(review, this.state));
    this.outcome.leadOn(!review.in_routine && this.#onward(review));
    this.item?.reviewed(review);
    if (review.heard_enough && review.rating >= 3.5) this.teacher.pleased();
    if (!review.in_routine) this.element.querySelector(".stand").scrollIntoView({ block: "nearest" });
  }

  on_saved({ lesson }) {
    if (this.item) return guarded(() => this.item.saved())();
    if (lesson) this.outcome.leadOn(onwardOnPath(lesson.next, this.state, this.options.teacher));
  }

  on_minutes({ minutes }) {
    this.teacher.offerPractice(minutes);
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

  on_routine_ended({ text, passed }) {
    this.explanation = "";
    fill(this.#advice, h("b", text));
    this.item?.routineEnded(passed);
  }

  on_notice({ text }) {
    toast(text);
    this.transport.answered();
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
      song: values.song, instrument: this.instrument, microphone: options.input === "microphone", by_microphone: byMicrophone(options.input), midi: options.input === "midi", teacher: options.teacher, aloud: options.aloud, width: this.width, ...delay,
      bars: values.first ? [Number(values.first), Number(values.last)] : null,
      hands: values.hands, mode: values.mode, partner: values.partner, tempo: Math.min(2, Math.max(0.5, Number(values.tempo) || 1)),
    };
  }

  #opening() {
    const { state, values } = this;
    if (this.options.loop) return ["StartRoutine", { name: "loop" }];
    if (values.lesson && state.lesson && isAsTheLessonHasIt(state)) return ["StartLesson", { number: state.lesson }];
    if (values.routine) return ["StartRoutine", { name: values.routine }];
    return this.item?.openingWith(state) ?? ladderOpening(state, values) ?? ["StartSession"];
  }

  #change(changes) {
    Object.assign(this.options, changes);
    const { input, aloud, monitor, teacher, letters } = this.options;
    device.write({ aloud, monitor });
    writeLook(changes);
    if ("input" in changes) {
      saveInput(this.instrument, input);
      this.#keepInAddress({ input: "" });
    }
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

  #keepSettings() {
    const { song, instrument, bars: [first, last], hands, mode, tempo, partner } = this.state;
    this.#keepInAddress({ song, instrument, first, last, hands, mode, tempo, partner });
  }

  /** The teacher has done that. Only a change to or from the microphone needs a new connection. */
  #changeInstrument() {
    const { state, options } = this;
    const input = inputAfterChange(state, options.input);
    const reopens = state.acoustic !== (options.input === "microphone");
    [this.instrument, options.input] = [state.instrument, input];
    this.#keepInAddress({ input: input === savedInput(state.instrument) ? "" : input });
    this.#keepSettings();
    if (reopens) {
      toast(`You are now on the ${session.instruments[state.instrument]}.`);
      return setTimeout(() => this.signal.aborted || this.again());
    }
    this.controls.showInputs(inputsFor(state.instrument), input);
    this.#tell("");
    this.#resize();
    if (!state.acoustic) this.#openInput();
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
    this.outcome.clear();
    fill(this.#advice);
    this.planStep = null;
    this.#keepInAddress({ step: "", routine: "", climb: "" });
  }

  #onward({ passed }) {
    const { state, connection } = this;
    const planStep = this.item?.task.kind === "plan" ? this.item.task : this.planStep;
    if (this.values.lesson && state.lesson && !isAsTheLessonHasIt(state)) return wholeLessonButton(connection, state);
    if (!planStep || !passed) return null;
    if (!counts(state, planStep)) return metronomeButton(connection, planStep);
    return !this.item && h("a.button.primary", { href: this.nextInPlan }, "Finished! Next lesson");
  }

  #showTransport() {
    const hears = this.options.input !== "microphone" || this.#microphoneReady;
    this.transport.show(this.state, this.connection.ready && hears);
    this.element.classList.toggle("busy", this.transport.busy);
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
