import { account } from "./account.js";
import { link, otherTabs, refreshSession, session } from "./api.js";
import { button, card, fill, h, icon, toast } from "./dom.js";
import { putBackTypedForms } from "./forms.js";
import { home } from "./home.js";
import { library } from "./library.js";
import { metronome } from "./metronome.js";
import { people, person } from "./people.js";
import { practice } from "./practice/page.js";
import { progress } from "./progress.js";
import { recordings } from "./recordings.js";
import { take } from "./review.js";
import { gained } from "./short-practice.js";
import { signIn } from "./sign-in.js";
import { audio } from "./sound/audio.js";
import { tuner } from "./tuner.js";
import { showUnseenUpload } from "./unseen-upload.js";

const PAGES = { home, library, practice, gained, recordings, progress, take, people, person, account, tuner, metronome };
const main = document.getElementById("page");
let leaving = new AbortController();
let lastPerson;

function drawNavigation(current) {
  const item = (page, picture, label) =>
    h("a", { href: link(page), "aria-current": page === current ? "page" : null }, icon(picture), h("span", label));
  fill(
    document.getElementById("top"),
    h("a.brand", { href: link("home") }, h("img", { src: "/pages/logo.svg", alt: "" }), "Fipple"),
    session.me &&
      h("nav", { "aria-label": "Pages" },
        item("home", "home", "Home"),
        item("library", "library", "Library"),
        item("recordings", "microphone", "Recordings"),
        item("progress", "chart", "Progress"),
        session.me.role !== "learner" && item("people", "people", "Learners"),
        item("account", "person", "Account")),
  );
}

/** A page gets its address's values, a way to draw itself again, and a signal for when it is left. */
async function show({ afresh = false, keepPlace = false } = {}) {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [name, values] = location.hash.slice(2).split("?");
  const known = Object.hasOwn(PAGES, name) ? name : "home";
  let content;
  audio.silenceAll();
  document.querySelector("dialog")?.close();
  try {
    if (afresh || !Object.keys(session).length) await refreshSession();
    if (signal.aborted) return;
    const again = (options) => show({ keepPlace: true, ...options });
    content = await (session.me ? PAGES[known] : signIn)({ values: Object.fromEntries(new URLSearchParams(values)), again, signal });
  } catch (error) {
    if (!error.plain) console.error(error);
    content = [h("h1", "That did not open"), card(null, h("p", error.message), button("Try again", () => show({ afresh: true }), "primary"))];
  }
  if (signal.aborted) return;
  drawNavigation(known);
  document.body.dataset.page = session.me ? known : "sign-in";
  const focused = document.activeElement;
  fill(main, content);
  if (session.me) putBackTypedForms(main, `${session.me.id} ${location.hash}`, focused);
  showUnseenUpload();
  document.title = `${main.querySelector("h1").textContent} · Fipple`;
  if (!keepPlace) {
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  }
}

/** Nothing of one person's stays on the screen for the next, who begins at their own home. */
function changePerson() {
  fill(main);
  if (lastPerson) toast("");
  if (session.me && lastPerson && session.me.id !== lastPerson) history.replaceState(null, "", link("home"));
  lastPerson = session.me?.id ?? lastPerson;
  show();
}

const lookAgain = () => document.hidden || refreshSession().catch(() => {});
otherTabs.addEventListener("message", () => refreshSession().catch(() => {}));
// A tab that was asleep has heard nothing.
document.addEventListener("visibilitychange", lookAgain);
addEventListener("otherperson", changePerson);
addEventListener("hashchange", () => show());
addEventListener("signedout", () => show({ afresh: true }));
show({ afresh: true });
