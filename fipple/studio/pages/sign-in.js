import { changeSession, session } from "./api.js";
import { capital, card, confirmed, count, field, form, h, input, select } from "./dom.js";
import { face } from "./face.js";

export const instruments = () => Object.fromEntries(Object.entries(session.instruments).map(([name, label]) => [name, capital(label)]));
export const newPassword = (label, name = "password") =>
  field(label, input(name, { type: "password", autocomplete: "new-password", required: "", minlength: 8 }), "At least 8 characters.");

/** `send` makes an account. A name that Fipple knows from the stage brings its history only if the user says so. */
export async function withAFreeName(send, values) {
  try {
    await send(values);
  } catch (error) {
    const known = error.facts?.known;
    if (!known) throw error;
    const question = `Fipple already knows somebody called ${known.name}${known.takes ? `, with ${count(known.takes, "take")}` : ""}. Is this the same person?`;
    if (!(await confirmed(question, "Yes, give them that history", "No, somebody else"))) throw error;
    await send({ ...values, same_person: true });
  }
}

export function signIn({ again }) {
  const name = field("Your name", input("name", { autocomplete: "username", required: "", maxlength: 40 }));
  const submit = (path) => async (values) => {
    await withAFreeName((given) => changeSession("POST", path, given), values);
    await again({ afresh: true, keepPlace: false });
  };
  if (session.needs_setup) {
    return card(null, face(), h("h1", "Welcome to Fipple"),
      h("p.quiet", "Make the owner’s account. You can then add your family or class."),
      form("Set up the studio", submit("/setup"),
        name,
        newPassword("Choose a password"),
        field("Your instrument", select("instrument", instruments(), "piano")),
        session.needs_code && field("Setup code", input("code", { required: "" }), "It is shown where the studio was started.")));
  }
  return card(null, face(), h("h1", "Sign in"),
    form("Sign in", submit("/sign-in"), name,
      field("Password", input("password", { type: "password", autocomplete: "current-password", required: "" }))),
    h("p.quiet", "Forgotten it? Your parent or teacher can set a new one."),
    h("p.quiet", h("small", "The studio’s owner sets theirs on the computer that runs it, with ", h("code", "fipple studio --reset-password NAME"))),
    session.has_certificate && h("p.quiet", h("a", { href: "/certificate.crt" }, "The certificate for this studio"), ", if this device warns about it."));
}
