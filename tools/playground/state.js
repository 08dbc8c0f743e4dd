// The page's state: text under short names, kept in the URL's fragment.
import { byId } from "./dom.js";

// Browsers limit how often the URL may change, and a dragged slider would exceed that.
const URL_DELAY_MS = 300;

/** The markup's own values are the defaults, which the URL leaves out. */
const defaults = new Map([["view", "strides"], ["log", ""]]);
const values = new Map(defaults);
/** @type {() => void} */
let onChange = () => {};
let urlTimer = 0;

function fields() {
  return /** @type {HTMLInputElement[]} */ ([...document.querySelectorAll("main [name]")]);
}

/** @param {string} name */
export function get(name) {
  return values.get(name) ?? "";
}

function writeUrl() {
  const query = new URLSearchParams([...values].filter(([k, value]) => value !== defaults.get(k)));
  history.replaceState(null, "", `#${query.toString().replaceAll("%2C", ",")}`);
}

/** @param {Record<string, string | number>} changes */
export function set(changes) {
  for (const [name, value] of Object.entries(changes)) {
    values.set(name, String(value));
  }
  for (const field of fields()) {
    const value = get(field.name);
    if (field.type === "radio") {
      field.checked = field.value === value;
    } else if (field.value !== value) {
      field.value = field.type === "range" ? String(Number(value) || 0) : value;
    }
  }
  clearTimeout(urlTimer);
  urlTimer = setTimeout(writeUrl, URL_DELAY_MS);
  onChange();
}

function readUrl() {
  const query = new URLSearchParams(location.hash.slice(1));
  set(Object.fromEntries([...defaults].map(([name, value]) => [name, query.get(name) ?? value])));
}

/** @param {() => void} render */
export function startState(render) {
  for (const field of fields()) {
    if (field.type !== "radio" || field.defaultChecked) {
      defaults.set(field.name, field.defaultValue);
    }
    field.addEventListener("input", () => {
      // What was learnt about one mystery cache does not hold for the next.
      set({ [field.name]: field.value, ...(field.name === "seed" ? { log: "" } : {}) });
    });
  }
  byId("reset").addEventListener("click", () => {
    set({ ...Object.fromEntries(defaults), view: get("view") });
  });
  onChange = render;
  addEventListener("hashchange", readUrl);
  readUrl();
}
