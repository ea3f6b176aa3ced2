import { api, link, own, query } from "./api.js";
import { button, card, confirmed, count, fill, h, icon, select, toast, uploadButton } from "./dom.js";
import { Pager } from "./pager.js";
import { changeButtons } from "./song-changes.js";
import { listenButton } from "./sound/listen.js";

const SOURCES = { "": "Any source", built_in: "Built in", uploaded: "Uploaded", own: "Yours, not shared" };
const sourceOf = (song) => (song.built_in ? "built_in" : song.own ? "own" : "uploaded");
const FILTERS = {
  grade: ["Grade", { "": "Any grade", 1: "Grade 1", 2: "Grade 2", 3: "Grade 3", 4: "Grade 4", 5: "Grade 5" }],
  instrument: ["Instrument", { "": "Any instrument", flute: "Flute or recorder", piano: "Piano" }],
  occasion: ["Occasion", { "": "Any occasion", bedtime: "Bedtime", birthday: "Birthday", christmas: "Christmas", easter: "Easter", "new-year": "New Year", wedding: "Wedding" }],
};

export async function songChoices(learner) {
  return Object.fromEntries((await api("GET", `/songs${query({ learner })}`)).map(({ title }) => [title, title]));
}

export async function library() {
  const shelves = [new Pager("Best matches", 20, row), new Pager("Added here", 10, row), new Pager("Built in", 20, row)];
  const status = h("div", { role: "status" });
  const found = h("p.quiet", { role: "status" });
  const box = h("input.grow", { type: "search", placeholder: "Search by title or composer", "aria-label": "Search the library", maxlength: 200, oninput: search });
  const filters = Object.entries(FILTERS).map(([name, [label, choices]]) => select(name, choices, "", { "aria-label": label, onchange: search }));
  const source = select("source", SOURCES, "", { "aria-label": "Source", onchange: search });
  let shown;
  const wanted = () => query({ query: box.value, ...Object.fromEntries(filters.map(({ name, value }) => [name, value])) });

  async function makePlan(song) {
    await api("POST", own("/plans"), { song });
    location.hash = link("home");
  }

  async function share(title) {
    if (!(await confirmed(`Share ${title} with everybody in this studio? Only the studio's owner can then change or delete it.`, "Share", "Keep it private"))) return;
    toast(`Everybody can now practise ${(await api("POST", `/songs/share${query({ title })}`)).title}.`);
    await search();
  }

  async function changed(title) {
    if (title && box.value) box.value = title;
    await search();
  }

  function row({ title, credit, grade, printed_bars, built_in, written_for, own: mine }) {
    const working = h("div", { role: "status" });
    const changes = h("div.changes");
    const ontoggle = async ({ target }) => {
      if (target.open) fill(changes, changeButtons(await api("GET", `/songs/changes${query({ title })}`), working, changed));
    };
    return h("li",
      h("div.grow", h("h3", title), h("p.quiet", [built_in ? `${written_for.includes("piano") ? "Piano, grade" : "Grade"} ${grade}` : mine ? "Yours, not shared" : "Uploaded", count(printed_bars, "bar"), credit].filter(Boolean).join(" · ")), working),
      h("div.row",
        listenButton(title, () => api("GET", `/songs/notes${query({ title })}`)),
        h("details.menu", { ontoggle }, h("summary.button", { "aria-label": `More for ${title}` }, "More"),
          h("div", button("Make a plan", () => makePlan(title)), mine && button("Share with everybody", () => share(title)), changes)),
        h("a.button.primary", { href: link("practice", { song: title }), "aria-label": `Practise ${title}` }, icon("play"), "Practise")));
  }

  async function search() {
    const asked = wanted();
    const answer = await api("GET", `/songs${asked}`);
    if (asked !== wanted()) return;
    const songs = answer.filter((song) => ["", sourceOf(song)].includes(source.value));
    const from = (name) => songs.filter((song) => sourceOf(song) === name);
    const shelved = box.value.trim() ? [songs, [], []] : [[], [...from("own"), ...from("uploaded")], from("built_in")];
    shelves.forEach((shelf, index) => shelf.show(shelved[index], shown === asked + source.value));
    shown = asked + source.value;
    fill(found, songs.length ? count(songs.length, "song") : "No song matches. Try fewer words, or upload it.");
  }

  async function upload(file) {
    const { titles, problems } = await api("POST", `/songs${query({ name: file.name })}`, file);
    box.value = titles.length === 1 ? titles[0] : "";
    for (const filter of [...filters, source]) filter.value = "";
    await search();
    return [h("p", `Added ${titles.length === 1 ? titles[0] : count(titles.length, "song")}.`), problems.map((text) => h("p.complaint", text))];
  }

  await search();
  return [
    h("h1", "Library"),
    card(null, h("div.row.tight.searching", box, uploadButton("Upload a score", status, upload)),
      h("div.row.narrowing", h("details", { open: matchMedia("(min-width: 40rem)").matches || undefined }, h("summary", "Filters"), h("div.row.filters", filters, source)), found), status,
      h("p.quiet.on-uploads", "MusicXML, MIDI or ABC. Everybody in this studio can use the songs that you upload.")),
    shelves.map(({ element }) => element),
  ];
}
