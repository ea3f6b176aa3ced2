import { button, fill, icon } from "../dom.js";
import { audio } from "./audio.js";
import { sampleOf } from "./sampler.js";

let stopShowing = () => {};
let asked;

/** Begins at `first` on the notes' own clock. Returns where its zero lies on the audio clock, or null if others have taken their place. */
export async function playFrom(first, notes, displaced = () => {}) {
  stopShowing();
  stopShowing = displaced;
  audio.silence("reference");
  asked = notes;
  await Promise.all(notes.filter(([at]) => at < first + 3).map(([, pitch, , , timbre]) => sampleOf(timbre ?? audio.timbre, pitch)));
  if (asked !== notes) return null;
  const start = audio.now() + 0.15 - first;
  for (const [at, ...note] of notes) audio.note(start + at, ...note);
  return start;
}

/** Notes are the arguments of `audio.note`. Returns how long they take, or null if others have taken their place. */
export async function playNotes(notes) {
  const first = notes.reduce((earliest, [at]) => Math.min(earliest, at), Infinity);
  if ((await playFrom(first, notes)) === null) return null;
  return notes.reduce((latest, [at, , length]) => Math.max(latest, at + length - first), 0);
}

export function listenButton(title, fetchNotes) {
  const element = button(null, toggle);
  let timer;
  function show(playing) {
    clearTimeout(timer);
    element.dataset.playing = playing ? "yes" : "";
    element.ariaLabel = `${playing ? "Stop" : "Listen to"} ${title}`;
    fill(element, icon(playing ? "stop" : "listen"), playing ? "Stop" : "Listen");
  }
  async function toggle() {
    if (element.dataset.playing) return playNotes([]);
    const notes = await fetchNotes();
    if (!element.isConnected) return;
    const seconds = await playNotes(notes);
    if (seconds === null) return;
    if (!element.isConnected) return playNotes([]);
    show(true);
    stopShowing = () => show(false);
    timer = setTimeout(stopShowing, 1000 * seconds + 200);
  }
  show(false);
  return element;
}
