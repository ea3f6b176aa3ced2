// Stands in for a person with a MIDI keyboard, who hears the page's sound `hiddenDelay` seconds late.
// With `room`, the microphone hears the speakers that late too, and `recording` is played into it.
// With `stampsWhenDue`, a note whose timer fires late still bears its own time, as from a MIDI driver.

window.player = { hiddenDelay: 0, taps: false, slips: [], plays: false, room: false, recording: null, messages: [] };
const port = { name: "Test keyboard", state: "connected" };
navigator.requestMIDIAccess = async () => ({ inputs: new Map([["test", port]]) });

let context, microphone, awaited, speakers;
const pending = [];
const strike = (pitch, velocity, late = 0) => {
  if (velocity) pending.push(performance.now());
  port.onmidimessage?.({ data: [0x90, pitch, velocity], timeStamp: performance.now() - late });
};
const when = (at, action) => {
  const wait = 1000 * (at + player.hiddenDelay - context.currentTime);
  if (wait > 3) setTimeout(() => when(at, action), wait > 60 ? wait - 40 : 2);
  else action(player.stampsWhenDue ? Math.max(0, -wait) : 0);
};

player.makeSound = async (base64, loop) => {
  const buffer = await context.decodeAudioData(Uint8Array.from(atob(base64), (sign) => sign.charCodeAt(0)).buffer);
  const source = new AudioBufferSourceNode(context, { buffer, loop });
  source.connect(speakers);
  source.start();
};

function perform(run, origin) {
  player.origin = origin;
  if (player.recording) {
    const source = new AudioBufferSourceNode(context, { buffer: player.recording });
    source.connect(speakers);
    source.start(origin);
  }
  if (!player.plays) return;
  run.steps.forEach((step, index) => {
    const end = run.steps[index + 1]?.onset_s ?? run.timeline.at(-1)[0];
    const pitches = step.pitches.map((pitch) => pitch + (player.slips.includes(index) ? 1 : 0));
    when(origin + step.onset_s, (late) => run === player.run && pitches.forEach((pitch) => strike(pitch, 80, late)));
    when(origin + 0.2 * step.onset_s + 0.8 * end, (late) => pitches.forEach((pitch) => strike(pitch, 0, late)));
  });
}

const { start } = OscillatorNode.prototype;
OscillatorNode.prototype.start = function (at) {
  if ([1760, 1175].includes(this.frequency.value)) {
    if (player.taps) when(at, (late) => strike(60, 80, late));
    if (awaited) perform(awaited, at - awaited.clicks[0][0]);
    awaited = null;
  }
  start.call(this, at);
};

const { connect } = GainNode.prototype;
GainNode.prototype.connect = function (target, ...rest) {
  if (target instanceof AudioDestinationNode && !context) {
    context = player.context = this.context;
    microphone = new MediaStreamAudioDestinationNode(context);
    speakers = new DelayNode(context, { delayTime: player.hiddenDelay });
    speakers.connect(microphone);
    connect.call(connect.call(this, new GainNode(context, { gain: 0.3 })), speakers);
  }
  return connect.call(this, target, ...rest);
};

if (navigator.mediaDevices) {
  const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
  navigator.mediaDevices.getUserMedia = async (wanted) => {
    player.askedFor = wanted;
    if (player.refuses) throw new DOMException("no", "NotAllowedError");
    if (!player.room) return open(wanted);
    microphone.stream.getTracks()[0].stop = () => {};
    return microphone.stream;
  };
}

window.WebSocket = class extends WebSocket {
  constructor(address) {
    super(address);
    player.socket = this;
    this.addEventListener("message", ({ data }) => {
      const message = typeof data === "string" ? JSON.parse(data) : { type: "sound", channel: new Uint32Array(data, 0, 1)[0] };
      player.messages.push(message);
      if (message.type === "review") player.run = null;
      if (message.type === "played") {
        const struck = pending.shift();
        // The page's own listener draws the mark next. It is on the screen once the following frame has been made.
        requestAnimationFrame(() => setTimeout(() => Object.assign(message, { shownAfterMs: performance.now() - struck, shownAt: context.currentTime })));
      }
      if (message.type !== "started" || message.listening) return;
      player.run = message;
      pending.length = 0;
      if (message.timed) awaited = message;
      else perform(message, context.currentTime + 0.5);
    });
  }
};
