import { api, link, own, query, request, session } from "./api.js";
import { button, card, confirmed, dayText, dialog, fill, form, guarded, h, select, tick, toast, uploadButton } from "./dom.js";
import { keptSounds } from "./kept-sounds.js";
import { songChoices } from "./library.js";
import { songPicker } from "./song-picker.js";
import { listenButton } from "./sound/listen.js";

export async function recordings({ signal }) {
  const songs = await songChoices();
  const list = h("ul.list");
  const status = h("div", { role: "status" });
  const against = select("song", { "": "Only write down the notes", ...songs }, "");
  const keeping = tick("Keep its sound with the review", {});
  const sounds = h("div.kept-sounds");
  const address = (path, values) => own(`/recordings${path}${query(values)}`);
  const openReview = (take) => (location.hash = link("take", { id: take }));

  async function download(name, kind, savedAs) {
    const blob = await (await request("GET", address("/download", { name, kind }))).blob();
    h("a", { href: URL.createObjectURL(blob), download: savedAs }).click();
  }

  function review(name) {
    async function submit({ song }) {
      const { take, verdict } = await api("POST", address("/review", { name, song }));
      if (!take) throw new Error(verdict);
      openReview(take);
    }
    const box = dialog("Which song is it?", form("Review", submit, songPicker("Song", select("song", songs, Object.keys(songs)[0]))), button("Cancel", () => box.close()));
  }

  async function remove(name) {
    if (!(await confirmed(`Delete ${name}, with its reviews and what they earned?`, "Delete"))) return;
    await api("DELETE", address("", { name }));
    await load();
  }

  const row = ({ name, day }) =>
    h("li", h("div.grow", h("h3", name), h("p.quiet", dayText(day))),
      h("div.row",
        listenButton(name, () => api("GET", address("/notes", { name }))),
        button("Review", () => review(name), "", { "aria-label": `Review ${name}` }),
        h("details.menu", h("summary.button", { "aria-label": `More for ${name}` }, "More"),
          h("div",
            button("Download MIDI", () => download(name, "midi", `${name}.mid`)),
            button("Easy version as MIDI", () => download(name, "easy-midi", `${name} (easy).mid`)),
            button("Easy version as MusicXML", () => download(name, "easy-musicxml", `${name} (easy).musicxml`)),
            button("Practise the easy version", async () => {
              const { title } = await api("POST", address("/easy", { name }));
              toast(`${title} is now in your library. It stays yours unless you share it there.`);
              location.hash = link("practice", { song: title });
            }),
            button("Delete", () => remove(name), "danger")))));

  async function load() {
    const kept = await api("GET", own("/recordings"));
    fill(list, kept.length ? kept.map(row) : h("li.quiet", "Nothing yet."));
    fill(sounds, await keptSounds(session.me.id));
  }

  async function upload(file) {
    const { name, take, verdict, warnings } = await api("POST", address("", { name: file.name, song: against.value, keep_sound: keeping.control.checked }), file);
    await load();
    if (take && status.isConnected && !warnings.length) openReview(take);
    return h("div", [verdict ?? `The notes of ${name} are written down.`, ...warnings].map((line) => h("p", line)),
      take && warnings.length > 0 && button("Open the review", () => openReview(take)));
  }

  addEventListener("uploadshown", guarded(load), { signal });
  await load();
  return [
    h("h1", "Recordings"),
    card("Add a recording",
      h("p.quiet", `A sound or MIDI file of the ${session.instruments[session.me.instrument]}, of up to 30 minutes. Only its notes are kept, unless you choose.`),
      keeping,
      h("div.row.bottom", songPicker("Review it against", against), uploadButton("Upload a recording", status, upload, "primary")), status),
    card("Yours", list),
    sounds,
  ];
}
