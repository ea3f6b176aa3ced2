import { problem } from "../dom.js";
import { audio } from "./audio.js";

/** Every browser on an iPad or an iPhone is Safari inside, and an iPad calls itself a Mac. */
const onAppleTablet = () => /iPad|iPhone/.test(navigator.userAgent) || (/Macintosh/.test(navigator.userAgent) && navigator.maxTouchPoints > 1);

export function whyNoMidi() {
  if (navigator.requestMIDIAccess) return "";
  if (onAppleTablet()) return "No browser on an iPad or iPhone can hear a MIDI instrument. Turn its own sound up, and choose the microphone.";
  if (!isSecureContext) return "A browser allows MIDI only on localhost or HTTPS. Open the studio’s https address.";
  return "This browser cannot hear a MIDI instrument. Use Chrome or Edge, or choose the microphone.";
}

/** Listens to every MIDI input, also those that come later. `changed` gets their names. Returns what closes it. */
export async function openMidi(hear, changed = () => {}) {
  if (whyNoMidi()) throw problem(whyNoMidi());
  const access = await navigator.requestMIDIAccess().catch(() => {
    throw problem("MIDI was refused. Allow it for this page in the browser’s address bar, or choose another input.");
  });
  function onmessage(event) {
    if (event.data.length === 3 && event.data[0] < 0xf0) hear([...event.data], audio.stampOf(event));
  }
  function attach(listener) {
    for (const port of access.inputs.values()) port.onmidimessage = listener;
  }
  access.onstatechange = () => {
    attach(onmessage);
    changed([...access.inputs.values()].filter((port) => port.state === "connected").map((port) => port.name));
  };
  access.onstatechange();
  return () => {
    access.onstatechange = null;
    attach(null);
  };
}
