// The address bar. Its fragment describes the view on screen, and each change of view is an entry
// of the browser's history, so that Back returns to the last one.
import { defaultOf, get, isKnown, onChange, replace, set, settingsOf } from "./state.js";

// Browsers limit how often the address may change, and a dragged slider would exceed that.
const URL_DELAY_MS = 300;
/** Marks the entries that this page wrote. Their copy of a program may be older than ours. */
const OWN_ENTRY = "playground";
/** @type {Record<string, string[]>} */
const LINKED_WORK = { mystery: ["log", "program"] };

let urlTimer = 0;

/** @param {string} view */
export function linkedNames(view) {
  return [...settingsOf(view), ...(LINKED_WORK[view] ?? [])];
}

function fragment() {
  const changed = linkedNames(get("view")).filter((name) => get(name) !== defaultOf(name));
  const query = new URLSearchParams(["view", ...changed].map((name) => [name, get(name)]));
  return `#${query.toString().replaceAll("%2C", ",")}`;
}

function writeUrl() {
  clearTimeout(urlTimer);
  history.replaceState(OWN_ENTRY, "", fragment());
}

/** @param {string} view */
export function goTo(view) {
  if (view !== get("view")) {
    writeUrl();
    set({ view });
    history.pushState(OWN_ENTRY, "", fragment());
  }
}

/**
 * @param {string[]} views
 * @param {boolean} isStart
 */
function readUrl(views, isStart) {
  const query = new URLSearchParams(location.hash.slice(1));
  const wanted = location.hash ? query.get("view") : get("view");
  const view = views.find((name) => name === wanted) ?? defaultOf("view");
  const isOwn = history.state === OWN_ENTRY;
  const returns = isOwn && !isStart && view !== get("view");
  set({ view });
  if (location.hash && !returns) {
    const named = views.flatMap(isOwn ? settingsOf : linkedNames).filter((name) => query.has(name));
    const names = new Set([...settingsOf(view), ...named]);
    replace("The link",
      Object.fromEntries([...names].map((name) => [name, query.get(name) ?? defaultOf(name)])));
  }
  // Where the browser stores nothing, the address is all that is left after a reload.
  for (const name of LINKED_WORK[view] ?? []) {
    if (query.has(name) && !isKnown(name)) {
      set({ [name]: query.get(name) ?? "" });
    }
  }
  writeUrl();
}

/** @param {string[]} views */
export function startLinks(views) {
  onChange(() => {
    clearTimeout(urlTimer);
    urlTimer = setTimeout(writeUrl, URL_DELAY_MS);
  });
  addEventListener("popstate", () => readUrl(views, false));
  readUrl(views, true);
}
