// The socket to this learner's machine, which keeps time by what it is told here.

import { refreshSession, session } from "../api.js";
import { audio } from "../sound/audio.js";

const HEADER = 16;
const CHANNELS = ["speech", "reference", "room"];
const [HEARTBEAT_S, SOONEST_S, STREAMING_S, RETRY_MS] = [0.4, 0.02, 0.025, 1500];

export class Connection {
  ready = false;
  streaming = false;
  #person = session.me.id;
  #socket;
  #timer;
  #wakeAt = null;

  /** `hello` gives the settings to open with. `hear` gets each message, and one of type "dropped". */
  constructor(hello, hear) {
    Object.assign(this, { hello, hear });
  }

  now() {
    return audio.now() - this.epoch;
  }

  open() {
    this.close();
    const socket = (this.#socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/practice?person=${this.#person}`));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.epoch = audio.now();
      socket.send(JSON.stringify(this.hello()));
    };
    socket.onmessage = ({ data }) => (typeof data === "string" ? this.#receive(JSON.parse(data)) : this.#play(data));
    socket.onclose = () => {
      this.close();
      this.hear({ type: "dropped" });
      const timer = (this.#timer = setTimeout(async () => {
        await refreshSession().catch(() => {});
        if (timer !== this.#timer) return;
        if (session.me) this.open();
        else dispatchEvent(new Event("signedout"));
      }, RETRY_MS));
    };
  }

  close() {
    clearTimeout(this.#timer);
    this.ready = false;
    this.#timer = this.#wakeAt = null;
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    audio.silenceAll();
  }

  send(type, fields = {}, stamp = audio.now()) {
    const ignored = audio.held && ["midi", "key"].includes(type);
    if (this.ready && !ignored) this.#socket.send(JSON.stringify({ type, t: stamp - this.epoch, ...fields }));
  }

  call(name, given = {}) {
    this.send("call", { name, arguments: given });
  }

  sendSound(at, pairs) {
    if (!this.ready) return;
    const bytes = new Uint8Array(HEADER + pairs.byteLength);
    const header = new DataView(bytes.buffer);
    header.setUint32(4, audio.context.sampleRate, true);
    header.setFloat64(8, at - this.epoch, true);
    bytes.set(new Uint8Array(pairs.buffer), HEADER);
    this.#socket.send(bytes);
  }

  #tickLater() {
    const wait = Math.min(this.streaming ? STREAMING_S : HEARTBEAT_S, (this.#wakeAt ?? Infinity) - this.now() + 0.002);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.send("tick");
      this.#tickLater();
    }, 1000 * (wait > 0 ? wait : SOONEST_S));
  }

  #receive(message) {
    switch (message.type) {
      case "wake":
        this.#wakeAt = message.at_s;
        return this.#tickLater();
      case "clicks":
        for (const [at, beat] of message.clicks) audio.click(this.epoch + at, beat === 1);
        return;
      case "notes":
        if (message.replaces) audio.dropWaiting("reference");
        for (const [at, ...note] of message.notes) audio.note(this.epoch + at, ...note);
        return;
      case "instrument":
        return audio.choose(message.timbre, message.pitches);
      case "pedal":
        return audio.pedal(message.down);
      case "silence":
        return audio.silence(message.channel);
      case "ready":
        this.ready = true;
        this.#tickLater();
        break;
      case "closed":
        this.close();
    }
    this.hear(message);
  }

  #play(data) {
    const header = new DataView(data);
    const samples = Float32Array.from(new Int16Array(data, HEADER), (sample) => sample / 32768);
    audio.samples(CHANNELS[header.getUint32(0, true)], this.epoch + header.getFloat64(8, true), samples, header.getUint32(4, true));
  }
}
