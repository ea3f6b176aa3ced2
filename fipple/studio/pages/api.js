import { problem } from "./dom.js";

/** @type {Record<string, any>} */
export const session = {};
export const otherTabs = new BroadcastChannel("fipple-session");
const DEVICE = "fipple-device";
let [refreshes, answered] = [0, 0];

export const query = (values) =>
  `?${new URLSearchParams(Object.entries(values).filter(([, value]) => value !== undefined && value !== null && value !== ""))}`;
export const link = (page, values = {}) => `#/${page}${query(values)}`.replace(/\?$/, "");
export const own = (path) => `/learners/${session.me.id}${path}`;

async function send(method, path, body, mayRetry = true) {
  const raw = body instanceof Blob;
  const person = session.me?.id;
  const headers = { "X-CSRF-Token": session.csrf ?? "", "X-Person": person ?? "", "Content-Type": raw ? "application/octet-stream" : "application/json" };
  let response;
  try {
    response = await fetch(`/api${path}`, { method, headers, body: raw || !body ? body : JSON.stringify(body) });
  } catch {
    throw problem("The studio cannot be reached. Check the connection, and try again.");
  }
  if (response.ok) return response;
  if (response.status === 401 && session.me) dispatchEvent(new Event("signedout"));
  const { detail, ...facts } = await response.json().catch(() => ({}));
  if (facts.stale && mayRetry) {
    // Another tab has changed the password, or signed in again.
    await refreshSession();
    if (session.me?.id === person) return send(method, path, body, false);
  }
  throw Object.assign(problem(detail ?? "Something went wrong in the studio. Try again."), { facts });
}

export async function request(method, path, body) {
  if (!(body instanceof File)) return send(method, path, body);
  const page = document.querySelector("main > *");
  try {
    return await send(method, path, body);
  } finally {
    // The studio keeps the upload's result until it has been shown.
    if (page.isConnected) await send("DELETE", "/upload").catch(() => {});
    dispatchEvent(new Event("uploaded"));
  }
}

export const api = async (method, path, body) => (await request(method, path, body)).json();

export async function refreshSession() {
  const asked = ++refreshes;
  const fresh = await api("GET", "/session");
  if (asked < answered) return;
  answered = asked;
  const before = session.me?.id;
  for (const key of Object.keys(session)) delete session[key];
  Object.assign(session, fresh);
  if (session.me?.id !== before) dispatchEvent(new Event("otherperson"));
}

/** For a request after which this browser has another session. Its other tabs look again. */
export async function changeSession(method, path, body) {
  await api(method, path, body);
  otherTabs.postMessage("session");
}

/** What belongs to this device, whoever uses it: its sound delays and its input. */
export const device = {
  read() {
    try {
      const stored = JSON.parse(localStorage.getItem(DEVICE));
      return stored.version === 1 ? stored : this.unsaved;
    } catch {
      return this.unsaved;
    }
  },
  unsaved: {},
  write(changes) {
    this.unsaved = { ...this.read(), ...changes, version: 1 };
    try {
      localStorage.setItem(DEVICE, JSON.stringify(this.unsaved));
    } catch {
      // A private window may refuse. The settings then last as long as the page.
    }
  },
};
