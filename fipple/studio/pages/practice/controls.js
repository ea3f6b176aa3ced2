// The settings of a take. Each asks the machine, and shows only what the machine then reports.

import { barChoice, button, card, field, fill, form, h, input, number, percent, prose, select, tick } from "../dom.js";
import { COLOURS, SIZES } from "../look.js";
import { ladderRules } from "./ladder-rules.js";

const PIANO_MODES = { free_adaptive: "Note by note: the music waits", off: "In time, with the metronome" };
const WIND_MODES = { ...PIANO_MODES, fixed_adaptive: "In time, with arrows after a slip", hint: "In time, with a hint on each note", force: "In time, with every finger shown" };
const HANDS = { both: "Both", right: "Right", left: "Left" };
const PARTNERS = { off: "Nobody", duet: "A duet partner", orchestra: "The orchestra" };
const STYLES = { auto: "Automatic", off: "None", chords: "Held chords", oompah: "Bass and chords", arpeggio: "Broken chords", strum: "Strummed guitar", walking: "Walking bass" };
const GENERATED = { finger_change: "Finger change", rhythm: "Rhythm", long_notes: "Long notes", scale: "Scale" };
const ROUTINES = { echo: "Echo", vanishing_score: "From memory" };

export class Controls {
  #fixed = h("fieldset.stack");
  #ladder = h("fieldset", { disabled: true });
  #connected = false;
  #tempoText = h("span");
  #parts = {};

  constructor(call, { options, change, inputs, measure, rungs }) {
    const parts = this.#parts;
    this.chooseBars = ({ target }) => {
      const [begin, end] = [parts.first, parts.last].map((each) => Math.min(this.state.whole[1], Math.max(this.state.whole[0], Math.round(each.value))));
      call("SelectSegment", target === parts.first ? { begin, end: Math.max(begin, end) } : { begin: Math.min(begin, end), end });
    };
    const chooseNotes = () => {
      const [first_note, last_note] = [parts.first_note, parts.last_note].map((each) => Math.round(each.value));
      call("SelectSegment", { begin: this.state.bars[0], end: this.state.bars[1], first_note, last_note });
    };
    const choice = (name, choices, command, argument) => (parts[name] = select(name, choices, "", { onchange: ({ target }) => call(command, { [argument]: target.value }) }));
    const option = (label, name) => tick(label, { checked: options[name], onchange: ({ target }) => change({ [name]: target.checked }) });
    parts.tempo = h("input", { type: "range", min: 50, max: 200, step: 5,
      oninput: () => this.#showTempo(parts.tempo.value / 100), onchange: () => call("ModifyTempo", { tempo_multiplier: parts.tempo.value / 100 }) });
    parts.handsField = field("Hands", choice("hands", HANDS, "SelectHands", "hands"));
    parts.metronome = tick("Metronome", { onchange: ({ target }) => call("SetVolume", { channel: "metronome", muted: !target.checked }) });
    fill(this.#fixed,
      (parts.bars = h("div.fields",
        field("From bar", (parts.first = number("first", 1, 0, 1))),
        field("To bar", (parts.last = number("last", 1, 0, 1))),
        button("All", () => call("SelectSegment", { begin: this.state.whole[0], end: -1 }), "narrow", { "aria-label": "All bars" }))),
      h("details", h("summary", "Part of a bar"),
        h("div.fields",
          field("From note", (parts.first_note = number("first_note", null, 1, 999, { onchange: chooseNotes }))),
          field("To note", (parts.last_note = number("last_note", null, 1, 999, { onchange: chooseNotes }))),
          button("Show", () => call("PointAt", { bar: this.state.bars[0], note: this.state.trim[0] || 1 }), "narrow", { "aria-label": "Show the first note" }))),
      (parts.tempoField = field(this.#tempoText, parts.tempo)),
      (parts.modeField = field("Guidance", choice("mode", {}, "SetHapticMode", "mode"))),
      h("div.fields", parts.handsField, field("Play along", choice("partner", PARTNERS, "SetPartner", "partner"))),
      (parts.styleField = field("Accompaniment", choice("accompaniment", STYLES, "SetAccompaniment", "style"))),
      h("div.row", option("Loop", "loop"), parts.metronome, option("Letter names", "letters")),
      h("div.fields",
        field("Note colours", select("colours", COLOURS, options.colours, { onchange: ({ target }) => change({ colours: target.value }) })),
        field("Score size", select("size", SIZES, options.size, { onchange: ({ target }) => change({ size: target.value }) }))),
      h("div.fields", field("Input", (parts.input = select("input", {}, "", { onchange: ({ target }) => change({ input: target.value }) }))), button("Delay", measure, "narrow", { "aria-label": "Measure the sound delay" })),
      (parts.monitor = option("Sound my notes", "monitor")));
    this.showInputs(inputs, options.input);
    const rules = ladderRules();
    const climb = ({ pass_mark, ...given }) => call("StartLadder", { ...given, pass_mark: pass_mark && pass_mark / 100 });
    fill(this.#ladder,
      h("details", { open: Boolean(rungs.goal_bpm), ontoggle: rules.refresh, onsubmit: rules.refresh }, h("summary", "Speed ladder"),
        form("Climb", climb,
          h("p.quiet", "In beats a minute. A pass goes up a step, and two misses go down one. Leave them empty to carry on."),
          h("div.fields", field("Start", number("start_bpm", rungs.start_bpm, 20, 300)), field("Goal", number("goal_bpm", rungs.goal_bpm, 20, 300))),
          rules.element)),
      h("div.row", Object.entries(ROUTINES).map(([name, label]) => button(label, () => call("StartRoutine", { name }))), button("Sight-reading", () => call("LoadSightReading"))),
      h("details", h("summary", "These bars"),
        h("div.row",
          button("As I played them", () => call("Demonstrate", { source: "take" })),
          button("Mine, then written", () => call("Demonstrate", { source: "both" })),
          (parts.arrows = button("Show the fingers", () => call("Demonstrate", { gloves: true }))),
          button("Note by note", () => call("InspectTake", { begin: this.state.bars[0], end: this.state.bars[1] })))),
      h("details", h("summary", "Make an exercise"),
        h("div.row", Object.entries(GENERATED).map(([kind, label]) => button(label, () => call("MakeExercise", { kind })))),
        form("Load", (written) => call("WriteExercise", written),
          field("Or write one: its title", input("title", { value: "My exercise", required: true, maxlength: 80 })),
          field("Its notes, in ABC", prose("abc", ""), "Such as: G2 A2 B2 A2 | G8"))),
      (parts.back = button("Back to the song", () => call("ReturnToSong"), "primary")));
    this.element = [card("Settings", this.#fixed), card("Exercises", this.#ladder)];
    this.pointable = { bars: parts.bars, tempo: parts.tempoField, mode: parts.modeField, exercises: this.element[1] };
    this.hasBacking(false);
    this.setConnected(false);
  }

  showInputs(inputs, chosen) {
    fill(this.#parts.input, Object.entries(inputs).map(([value, label]) => h("option", { value }, label))).value = chosen;
    this.#parts.monitor.hidden = chosen !== "midi";
  }

  hasBacking(exists) {
    this.#parts.partner.querySelector("[value=orchestra]").disabled = !exists;
  }

  show(state) {
    const parts = this.#parts;
    const named = state.instrument === "piano" ? PIANO_MODES : WIND_MODES;
    const modes = [...Object.keys(named), ...state.modes.filter((mode) => !named[mode] && (!WIND_MODES[mode] || mode === state.mode))];
    this.state = state;
    if (modes.join() !== this.modes) fill(parts.mode, modes.map((mode) => h("option", { value: mode }, WIND_MODES[mode] ?? mode.replaceAll("_", " "))));
    this.modes = modes.join();
    const bars = [state.whole, state.labels].join();
    ["first", "last"].forEach((name, index) => {
      if (bars !== this.bars) parts[name].replaceWith((parts[name] = barChoice(name, state, null, { onchange: this.chooseBars })));
      parts[name].value = state.bars[index];
    });
    this.bars = bars;
    for (const name of ["mode", "hands", "partner", "accompaniment"]) parts[name].value = state[name];
    [parts.first_note.value, parts.last_note.value] = state.trim.map((note) => note || "");
    parts.arrows.hidden = !state.has_arrows;
    parts.styleField.hidden = !state.has_band;
    for (const each of parts.accompaniment.options) each.disabled = !state.has_styles && !["auto", "off"].includes(each.value);
    parts.back.hidden = !state.credit;
    parts.tempo.value = 100 * state.tempo;
    parts.metronome.firstChild.checked = state.levels.metronome > 0;
    parts.handsField.hidden = state.instrument !== "piano";
    this.#showTempo(state.tempo);
    this.#fixed.disabled = state.activity === "practice" || Boolean(state.routine);
    this.setConnected(this.#connected);
  }

  /** A setting that was chosen, or an exercise that was started, with no connection would be lost. */
  setConnected(connected) {
    this.#connected = connected;
    this.#ladder.disabled = !connected || this.#fixed.disabled;
    for (const name of ["first", "last", "first_note", "last_note", "tempo", "mode", "hands", "partner", "accompaniment"]) this.#parts[name].disabled = !connected;
  }

  #showTempo(tempo) {
    fill(this.#tempoText, `Tempo: ${percent(tempo)}, ${Math.round((this.state.bpm * tempo) / this.state.tempo)} beats a minute`);
  }
}
