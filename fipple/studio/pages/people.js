import { api, link, query, session } from "./api.js";
import { barChoice, barsText, button, card, confirmed, count, dayText, dialog, field, fill, form, h, input, number, prose, select, tick, toast } from "./dom.js";
import { taskText } from "./home.js";
import { songChoices } from "./library.js";
import { progressOf } from "./progress.js";
import { instruments, newPassword } from "./sign-in.js";
import { songPicker } from "./song-picker.js";

const HANDS = { both: "Both", right: "Right", left: "Left" };
const USUAL_RULES = { pass_mark: 0.9, step_bpm: 5, timing_weight: 0.5, extra_weight: 0.5 };

function accountButtons({ id, name }, afterRemoval) {
  function reset() {
    async function submit(values) {
      await api("PUT", `/learners/${id}/password`, values);
      box.close();
      toast(`${name} has a new password, and is signed out everywhere.`);
    }
    const box = dialog(`A new password for ${name}`, form("Set it", submit, newPassword("Password")), button("Cancel", () => box.close()));
  }
  async function remove() {
    if (!(await confirmed(`Delete ${name} for good, with all their takes, recordings and own songs?`, "Delete"))) return;
    await api("DELETE", `/learners/${id}`);
    afterRemoval();
  }
  return h("div.row", button("New password", reset), button("Delete", remove, "danger", { "aria-label": `Delete ${name}` }));
}

function grid(learners) {
  const stuckText = ({ song, where }) => `${song}, ${barsText(where)}`;
  return h("table.grid",
    h("thead", h("tr", h("th", { scope: "col" }, "Learner"),
      learners[0].days.map(({ day }) => h("th.day", { scope: "col", "aria-label": dayText(day) }, dayText(day, { weekday: "short" }))),
      h("th.standing", { scope: "col" }, "Stuck?"))),
    h("tbody", learners.map(({ id, name, days, stuck }) =>
      h("tr", h("th", { scope: "row" }, h("a", { href: link("person", { id }) }, name)),
        days.map(({ takes }) => h("td.day", h(`b.${takes ? "played" : ""}`, { role: "img", "aria-label": count(takes, "take") }, takes || "·"))),
        h("td.standing", stuck.length ? h("span.stuck", `Stuck: ${stuck.slice(0, 2).map(stuckText).join("; ")}`)
          : h("span.quiet", days.some(({ takes }) => takes) ? "Going well" : "No practice this week"))))));
}

export async function people({ again }) {
  const { learners, adults } = await api("GET", "/people");
  const add = (fixed) => async (values) => {
    await api("POST", "/people", { ...values, ...fixed });
    toast(`${values.name} can now sign in.`);
    await again();
  };
  const name = () => field("Name", input("name", { required: "", maxlength: 40, autocomplete: "off" }));
  return [
    h("h1", "Your learners"),
    card("This week’s takes", learners.length ? grid(learners) : h("p.quiet", "Add a learner, and you will see who practised and who is stuck.")),
    h("div.pair",
      card("Add a learner", form("Add learner", add({}), name(), newPassword("Password"),
        field("Instrument", select("instrument", instruments(), "piano")), tick("A child: letter names, short replies, and no outside model", { name: "child" }))),
      session.me.role === "owner" && card("Other parents and teachers", h("p.quiet", "Each sees only the learners who are theirs."),
        h("ul.list", adults.map((adult) => h("li", h("h3.grow", adult.name), accountButtons(adult, again)))),
        form("Add parent or teacher", add({ adult: true }), name(), newPassword("Password")))),
  ];
}

export async function person({ values, again }) {
  const base = `/learners/${encodeURIComponent(values.id)}`;
  const [known, songs] = await Promise.all([api("GET", `${base}/progress`), songChoices(values.id)]);
  const { account, profile, assignments } = known;
  const rules = known.rules ?? USUAL_RULES;
  async function change(method, path, body) {
    await api(method, base + path, body);
    toast("Saved.");
    await again();
  }
  const share = (adult, looks_after) => change("PUT", "/adults", { adult, looks_after });
  const [from, to] = [field("From bar"), field("To bar")];
  async function offerBars(title) {
    const bars = await api("GET", `/songs/bars${query({ title, learner: values.id })}`);
    fill(from, from.firstChild, barChoice("first_bar", bars, Math.min(bars.whole[1], Math.max(1, bars.whole[0])), { required: "" }));
    fill(to, to.firstChild, barChoice("last_bar", bars, Math.min(bars.whole[1], Math.max(4, bars.whole[0])), { required: "" }));
  }
  await offerBars(Object.keys(songs)[0]);
  const fraction = { step: 0.05, required: "", inputmode: "decimal" };
  return [
    h("h1", account.name),
    h("div.pair",
      h("div",
        card("Assignments",
          h("ul.list", assignments.map((set) =>
            h("li", h("div.grow", h("small.kind", set.done ? "Done" : "To do"), h("h3", set.song), h("p.quiet", `${taskText(set)}. ${set.remark}`)),
              button("Remove", () => change("DELETE", `/assignments/${set.id}`))))),
          form("Assign", (given) => change("POST", "/assignments", { ...given, first_bar: Number(given.first_bar), last_bar: Number(given.last_bar) }),
            songPicker("Song", select("song", songs, Object.keys(songs)[0], { onchange: ({ target }) => offerBars(target.value) }), values.id),
            h("div.fields", from, to,
              account.instrument === "piano" && field("Hands", select("hands", HANDS, "both"))),
            h("div.fields", field("Ladder from", number("start_bpm", null, 20, 300), "Beats a minute; optional."), field("Ladder to", number("goal_bpm", null, 20, 300))),
            field("Remark", input("remark", { maxlength: 400 })))),
        card("Account", h("p", `Seen by ${account.seen_by.join(", ")}.`),
          h("div.row", account.seen_by.length > 1 && account.seen_by.map((adult) => button(`Remove ${adult}`, () => share(adult, false)))),
          form("Share", ({ adult }) => share(adult, true), field("Share with another parent or teacher", input("adult", { required: "" }))),
          accountButtons(account, () => (location.hash = link("people"))))),
      h("div",
        card("Instructions for the teacher", form("Save instructions", (_, changed) => change("PUT", "/care", changed),
          field("Instructions", prose("instructions", profile.instructions)),
          tick("A child", { name: "child", checked: profile.child }),
          tick(`I agree to an outside model${session.model ? ` (${session.model})` : ""} for this child.`,
            { name: "model_agreed", checked: profile.model_agreed }),
          h("p.quiet", "It gets what they say or type, their profile, these instructions, the teacher’s notes, their results, and pictures of scores that are planned for them. It never gets sound. Their name is taken out first, but a nickname or another personal detail is not."),
          h("p.quiet", "OpenAI allows no personal data of a child under 13, or under your country’s age of digital consent, unless it has approved zero data retention for the account. Your agreement does not lift that rule. Ask the studio’s owner which service is used."))),
        card("Ladder rules", h("p.quiet", known.rules ? "These rules apply to every ladder." : "Until you set rules, the learner chooses."),
          form("Set rules", (_, changed) => change("PUT", "/rules", { ...changed, pass_mark: changed.pass_mark && changed.pass_mark / 100 }),
            h("div.fields", field("Pass mark, %", number("pass_mark", Math.round(100 * rules.pass_mark), 1, 100, { required: "" })),
              field("Step, beats a minute", number("step_bpm", rules.step_bpm, 1, 60, { required: "" }))),
            h("div.fields", field("An early or late note costs", number("timing_weight", rules.timing_weight, 0, 1, fraction), "A wrong note costs 1."),
              field("An extra note costs", number("extra_weight", rules.extra_weight, 0, 1, fraction)))),
          known.rules && button("Lift the rules", () => change("DELETE", "/rules"))))),
    progressOf(known, again),
  ];
}
