import { api, changeSession, device, link, refreshSession, session } from "./api.js";
import { button, card, field, h, input, select, toast } from "./dom.js";
import { lastingForm } from "./forms.js";
import { seenBy } from "./progress.js";
import { instruments, newPassword } from "./sign-in.js";
import { measureDelay } from "./sound/delay.js";

export async function account({ again }) {
  await refreshSession();
  const { me } = session;
  if (!me) return null;
  const { delays = {}, inputs = {} } = device.read();
  const change = (send, path, text) => async (values) => {
    await send("PUT", path, values);
    toast(text);
    await again();
  };
  async function signOut() {
    await changeSession("POST", "/sign-out");
    history.replaceState(null, "", link("home"));
    await again({ afresh: true, keepPlace: false });
  }
  const delay = (label, kind, through) =>
    h("li", h("div.grow", h("h3", label), h("p.quiet", typeof delays[kind] === "number" ? `${Math.round(1000 * delays[kind])} ms` : "Not measured")),
      button("Measure", () => measureDelay(through).then(() => again()), "", { "aria-label": `Measure for ${label}` }));
  return [
    h("div.row", h("h1.grow", me.name), button("Sign out", signOut)),
    h("div.pair",
      h("div",
        card("Instrument", lastingForm("instrument", "Save", change(api, "/instrument", "Saved."), field("I play the", select("instrument", instruments(), me.instrument)))),
        card("This device’s sound delay", h("p.quiet", "Measure it again when you change speakers or headphones."),
          h("ul.list", delay("Keys and MIDI", "keys", inputs[me.instrument] === "midi" ? "midi" : "keys"), delay("Microphone", "microphone", "microphone")))),
      h("div",
        card("Privacy", h("p", seenBy(me.seen_by)),
          h("p", me.model ? `In a lesson, your ${me.child ? "" : "name, "}words, profile, notes and results go to the model ${me.model}. ${me.child ? "Your name and sound never do" : "Sound never does"}.` : "Your teacher is the built-in coach, so nothing goes to an outside model.")),
        card("Password", lastingForm("password", "Change password", change(changeSession, "/password", "Changed. You are signed out everywhere else."),
          field("Present password", input("old", { type: "password", autocomplete: "current-password", required: "" })), newPassword("New password", "new"))))),
  ];
}
