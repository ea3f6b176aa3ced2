import { problem } from "../dom.js";
import { audio } from "./audio.js";

const REFUSALS = {
  NotAllowedError: "The microphone was refused. Allow it for this page in the browser’s address bar, or choose another input.",
  NotFoundError: "No microphone was found. Plug one in, or choose another input.",
};
let loaded;

/** Each of these gets the blocks too, unless they are of speech. */
export const overhearing = new Set();

/** `hear` gets each block's time and pairs of samples. Returns what closes it. */
export async function openMicrophone(hear, { forSpeech = false, lost = () => {} } = {}) {
  if (!navigator.mediaDevices) throw problem("A browser allows the microphone only on localhost or HTTPS. Open the studio’s https address.");
  const { context } = audio;
  // Speech processing would take a held note for noise, and remove it.
  const processing = { echoCancellation: forSpeech, noiseSuppression: forSpeech, autoGainControl: forSpeech };
  let stream;
  audio.countMicrophones(1);
  try {
    stream = await navigator.mediaDevices.getUserMedia({ audio: processing });
  } catch (error) {
    audio.countMicrophones(-1);
    throw problem(REFUSALS[error.name] ?? "The microphone would not open. Close other programs that use it, and try again.");
  }
  await (loaded ??= context.audioWorklet.addModule("/pages/sound/capture-worklet.js"));
  const node = new AudioWorkletNode(context, "capture", { numberOfInputs: 2, channelCount: 1, channelCountMode: "explicit" });
  const source = context.createMediaStreamSource(stream);
  source.connect(node, 0, 0);
  audio.master.connect(node, 0, 1);
  node.connect(context.destination);
  node.port.onmessage = ({ data }) => {
    for (const listener of [hear, ...(forSpeech ? [] : overhearing)]) listener(data.at, data.pairs);
  };
  stream.getTracks()[0].onended = lost;
  context.resume();
  return () => {
    if (!node.port.onmessage) return;
    node.port.onmessage = null;
    node.port.postMessage("close");
    for (const track of stream.getTracks()) track.stop();
    audio.countMicrophones(-1);
    audio.master.disconnect(node);
    source.disconnect();
    node.disconnect();
  };
}

/** Keeps what the microphone alone heard. `follow` gets each block's peak, from 0 to 1. */
export async function record(options, follow = () => {}) {
  const blocks = [];
  let began;
  const close = await openMicrophone((at, pairs) => {
    began = at - (blocks.length * pairs.length) / 2 / audio.context.sampleRate;
    blocks.push(pairs.filter((_, index) => index % 2 === 0));
    follow(Math.max(...blocks.at(-1)) / 32767);
  }, options);
  return () => {
    close();
    return { began, sound: new Blob(blocks), rate: audio.context.sampleRate };
  };
}
