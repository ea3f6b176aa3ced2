// The browser's audio clock, and sounds placed on it.

import { Keys, Note, PIANO, prepare, roundedOff, sampleOf } from "./sampler.js";

const HORIZON_S = 1.5;
const STALL_S = 0.1;
const CHANNELS = ["flute", "reference", "metronome", "speech", "room"];

class Audio {
  timbre = PIANO;
  held = false;
  count = 0;
  #counting;
  #context;
  #offset = -Infinity;
  #buses = {};
  #levels = {};
  #queue = [];
  #keys = new Keys();
  #instruments;
  #microphones = 0;

  get context() {
    if (!this.#context) {
      this.countMicrophones(0);
      const context = (this.#context = new AudioContext({ latencyHint: "interactive" }));
      this.master = new GainNode(context);
      this.master.connect(context.destination);
      this.speechLevel = new AnalyserNode(context, { fftSize: 512 });
      this.#instruments = roundedOff(this.master);
      setInterval(() => this.#pump(), 100);
    }
    return this.#context;
  }

  /** An iPad in silent mode mutes a page that does not say that it plays. One that says only that gets no microphone. */
  countMicrophones(change) {
    this.#microphones += change;
    if (navigator.audioSession) navigator.audioSession.type = this.#microphones ? "play-and-record" : "playback";
  }

  /** `currentTime` moves in jumps. Its latest lead over the system's clock makes it smooth. */
  now() {
    const system = performance.now() / 1000;
    const lead = this.context.currentTime - system;
    const stalled = this.context.state !== "running" || this.#offset - lead > STALL_S;
    this.#offset = stalled || lead > this.#offset ? lead : this.#offset + 0.002 * (lead - this.#offset);
    return system + this.#offset;
  }

  stampOf(event) {
    return this.now() - Math.min(1, Math.max(0, (performance.now() - event.timeStamp) / 1000));
  }

  get reportedDelay() {
    return Math.min(1, (this.context.baseLatency || 0) + (this.context.outputLatency || 0));
  }

  hold() {
    this.#endCounting();
    this.held = true;
    this.context.suspend();
  }

  release() {
    if (!this.held) return;
    this.#endCounting();
    this.held = false;
    this.context.resume();
  }

  /** Clicks at these seconds before the clock runs again. They need a clock of their own. */
  async releaseAfter(clicks) {
    if (this.#counting) return;
    const counting = (this.#counting = new AudioContext({ latencyHint: "interactive" }));
    await counting.resume();
    const end = counting.currentTime + 0.1 - Math.min(0, ...clicks);
    for (const before of clicks) {
      const tone = new OscillatorNode(counting, { frequency: 1400 });
      const level = new GainNode(counting, { gain: 0.4 });
      level.gain.setTargetAtTime(0, end + before, 0.007);
      tone.connect(level).connect(counting.destination);
      tone.start(end + before);
    }
    while (this.#counting === counting && counting.currentTime < end) {
      this.count = clicks.filter((before) => end + before <= counting.currentTime).length;
      await new Promise((resolve) => setTimeout(resolve, 5));
    }
    if (this.#counting === counting) this.release();
  }

  #endCounting() {
    const counting = this.#counting;
    [this.#counting, this.count] = [null, 0];
    setTimeout(() => counting?.close(), 100);
  }

  setLevels(levels) {
    this.#levels = levels;
    for (const [channel, bus] of Object.entries(this.#buses)) bus.gain.value = levels[channel] ?? 0.8;
  }

  click(at, downbeat) {
    this.#later("metronome", at, () => {
      const gain = this.#voice("metronome", { frequency: downbeat ? 1760 : 1175 }, at, at + 0.06);
      gain.setValueAtTime(downbeat ? 0.6 : 0.4, at).setTargetAtTime(0, at, 0.007);
    });
  }

  choose(timbre, pitches) {
    this.timbre = timbre;
    this.#keys.liftAll();
    prepare(timbre, pitches);
  }

  note(at, pitch, length, velocity = 80, timbre = this.timbre, slurred = false, finalVelocity = null) {
    sampleOf(timbre, pitch);
    this.#later("reference", at, () => new Note(this.#bus("reference"), { pitch, velocity, timbre, slurred, finalVelocity }, at, length));
  }

  samples(channel, at, samples, rate) {
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: rate });
    buffer.copyToChannel(samples, 0);
    const source = new AudioBufferSourceNode(this.context, { buffer });
    source.connect(this.#bus(channel));
    source.start(Math.max(0, at), Math.max(0, this.context.currentTime - at));
  }

  press(pitch, loudness) {
    this.#keys.press(this.#bus("flute"), { pitch, velocity: Math.round(127 * loudness), timbre: this.timbre });
  }

  lift(pitch) {
    this.#keys.lift(pitch);
  }

  pedal(down) {
    this.#keys.pedal(down);
  }

  dropWaiting(channel) {
    this.#queue = this.#queue.filter((sound) => sound.channel !== channel);
  }

  silence(channel) {
    this.dropWaiting(channel);
    const bus = this.#buses[channel];
    if (this.held) bus?.disconnect();
    delete this.#buses[channel];
    bus?.gain.setTargetAtTime(0, this.context.currentTime, 0.015);
    setTimeout(() => bus?.disconnect(), 200);
  }

  silenceAll() {
    this.release();
    this.#keys.liftAll();
    for (const channel of CHANNELS) this.silence(channel);
  }

  #bus(channel) {
    if (!this.#buses[channel]) {
      this.#buses[channel] = new GainNode(this.context, { gain: this.#levels[channel] ?? 0.8 });
      this.#buses[channel].connect(["flute", "reference"].includes(channel) ? this.#instruments : this.master);
      if (channel === "speech") this.#buses[channel].connect(this.speechLevel);
    }
    return this.#buses[channel];
  }

  #later(channel, at, begin) {
    if (at < this.context.currentTime + HORIZON_S) begin();
    else this.#queue.push({ channel, at, begin });
  }

  #pump() {
    const horizon = this.now() + HORIZON_S;
    const due = this.#queue.filter(({ at }) => at < horizon);
    if (due.length) this.#queue = this.#queue.filter(({ at }) => at >= horizon);
    for (const { begin } of due) begin();
  }

  #voice(channel, options, from, until) {
    const oscillator = new OscillatorNode(this.context, options);
    const level = new GainNode(this.context, { gain: 0 });
    oscillator.connect(level).connect(this.#bus(channel));
    oscillator.start(from);
    oscillator.stop(until);
    return level.gain;
  }
}

export const audio = new Audio();

// A browser starts its sound only after a touch or a key.
for (const gesture of ["click", "keydown", "touchend"]) addEventListener(gesture, () => audio.held || audio.context.resume(), true);
