// Plays the samples that the server makes, which are those that the stage plays.

import { request } from "../api.js";

/**
 * @typedef {object} Sample
 * @property {AudioBuffer} buffer Two channels: the soft layer and the loud one.
 * @property {number} root_hz
 * @property {number} release_s
 * @property {number | null} loop_from_s
 * @property {[number, number][]} weights Of the two layers, for each velocity.
 *
 * @typedef {object} Tone
 * @property {number} pitch
 * @property {number} velocity
 * @property {number} timbre
 * @property {boolean} [slurred]
 * @property {number | null} [finalVelocity]
 */

export const PIANO = 0;
const DRUMS = 128;
const RATE = 32000;
const SEMITONES_APART = 3;
const MOST_KEPT = 200;
const SLUR_S = 0.02;
const RELEASES_TO_SILENCE = 7;

/** @type {Map<string, Promise<Sample | null>>} */
const kept = new Map();

/** @param {string} path */
async function fetchSample(path) {
  const response = await request("GET", path);
  const facts = response.headers.get("X-Sample");
  if (!facts) return null;
  // Decoded at its own rate, so that its loop keeps its exact length.
  const buffer = await new OfflineAudioContext(2, 1, RATE).decodeAudioData(await response.arrayBuffer());
  return /** @type {Sample} */ ({ ...JSON.parse(facts), buffer });
}

/**
 * Null for a key of the kit that has no drum, or while the studio cannot be reached.
 * @param {number} timbre
 * @param {number} pitch
 */
export function sampleOf(timbre, pitch) {
  const sampled = timbre === DRUMS ? pitch : SEMITONES_APART * Math.round(pitch / SEMITONES_APART);
  const path = `/sounds/${timbre}/${sampled}`;
  const forget = () => {
    kept.delete(path);
    return null;
  };
  const sample = kept.get(path) ?? fetchSample(path).catch(forget);
  kept.delete(path);
  kept.set(path, sample);
  if (kept.size > MOST_KEPT) kept.delete([...kept.keys()][0]);
  return sample;
}

/**
 * One after another, so that the page's other requests are not held up.
 * @param {number} timbre
 * @param {number[]} pitches
 */
export async function prepare(timbre, pitches) {
  for (const pitch of pitches) if (!(await sampleOf(timbre, pitch))) return;
}

export class Note {
  #context;
  #end = Number.POSITIVE_INFINITY;
  /** @type {((at: number) => void) | null} */
  #release = null;

  /**
   * It begins at `at`, or as soon after that as its sample has come.
   * @param {AudioNode} output
   * @param {Tone} tone
   * @param {number} at
   * @param {number} length
   */
  constructor(output, tone, at, length = Number.POSITIVE_INFINITY) {
    this.#context = output.context;
    this.#end = at + length;
    this.begun = sampleOf(tone.timbre, tone.pitch).then((sample) => {
      const start = Math.max(at, this.#context.currentTime);
      if (sample && start <= this.#end) this.#begin(output, tone, sample, start);
    });
  }

  letGo() {
    if (this.#end <= this.#context.currentTime) return;
    this.#end = this.#context.currentTime;
    this.#release?.(this.#end);
  }

  /**
   * @param {AudioNode} output
   * @param {Tone} tone
   * @param {Sample} sample
   * @param {number} start
   */
  #begin(output, tone, sample, start) {
    const context = this.#context;
    const { buffer, loop_from_s: loopStart, weights } = sample;
    const playbackRate = (440 * 2 ** ((tone.pitch - 69) / 12)) / sample.root_hz;
    const loop = loopStart === null ? {} : { loop: true, loopStart, loopEnd: buffer.duration };
    const source = new AudioBufferSourceNode(context, { buffer, playbackRate, ...loop });
    const layers = source.connect(new ChannelSplitterNode(context, { numberOfOutputs: 2 }));
    const envelope = new GainNode(context);
    weights[tone.velocity].forEach((gain, layer) => {
      const level = new GainNode(context, { gain });
      layers.connect(level, layer).connect(envelope);
      if (tone.finalVelocity) {
        level.gain
          .setValueAtTime(gain, start)
          .linearRampToValueAtTime(weights[tone.finalVelocity][layer], this.#end);
      }
    });
    const slurred = tone.slurred && loopStart !== null;
    if (slurred) envelope.gain.setValueAtTime(0, start).linearRampToValueAtTime(1, start + SLUR_S);
    envelope.connect(output);
    source.onended = () => envelope.disconnect();
    source.start(start, slurred ? loopStart : 0);
    this.#release = (at) => {
      envelope.gain.setTargetAtTime(0, Math.max(at, start + SLUR_S), sample.release_s);
      source.stop(Math.max(at, start + SLUR_S) + RELEASES_TO_SILENCE * sample.release_s);
    };
    if (Number.isFinite(this.#end)) this.#release(this.#end);
  }
}

/** The instrument under the learner's fingers. A wind instrument sounds one note at a time. */
export class Keys {
  /** @type {Map<number, Note>} */
  #sounding = new Map();
  /** @type {Set<number>} */
  #down = new Set();
  #pedalDown = false;

  /**
   * @param {AudioNode} output
   * @param {Tone} tone
   */
  press(output, tone) {
    const slurred = tone.timbre !== PIANO && this.#down.size > 0 && !this.#down.has(tone.pitch);
    this.#damp((pitch) => pitch === tone.pitch || tone.timbre !== PIANO);
    this.#down.add(tone.pitch);
    this.#sounding.set(tone.pitch, new Note(output, { ...tone, slurred }, output.context.currentTime));
  }

  /** @param {number} pitch */
  lift(pitch) {
    this.#down.delete(pitch);
    this.pedal(this.#pedalDown);
  }

  /** @param {boolean} down */
  pedal(down) {
    this.#pedalDown = down;
    if (!down) this.#damp((pitch) => !this.#down.has(pitch));
  }

  liftAll() {
    this.#down.clear();
    this.pedal(false);
  }

  /** @param {(pitch: number) => boolean} chosen */
  #damp(chosen) {
    for (const pitch of [...this.#sounding.keys()].filter(chosen)) {
      this.#sounding.get(pitch)?.letGo();
      this.#sounding.delete(pitch);
    }
  }
}

/**
 * Bends the peaks of a very loud chord, as the stage's mixer does. Returns the node that takes the sound.
 * @param {AudioNode} output
 */
export function roundedOff(output) {
  const [knee, headroom] = [0.6, 4];
  const curve = Float32Array.from({ length: 1025 }, (_, index) => {
    const level = headroom * (index / 512 - 1);
    const over = Math.abs(level) - knee;
    return over > 0 ? Math.sign(level) * (knee + (1 - knee) * Math.tanh(over / (1 - knee))) : level;
  });
  const input = new GainNode(output.context, { gain: 1 / headroom });
  input.connect(new WaveShaperNode(output.context, { curve })).connect(output);
  return input;
}
