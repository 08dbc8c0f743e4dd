// The page's state: text under short names. Every change is stored in the browser at once, and a
// change that overwrites what someone typed goes through replace(), so that it can be undone.
import { byId, fill } from "./dom.js";

/** @typedef {Record<string, string | number>} Changes */
/** @typedef {{label: string, values: Record<string, string>}} Snapshot */

const STORE_PREFIX = "adamem-playground 1 ";
const MOST_SNAPSHOTS = 30;
/**
 * These names have a value for each value of other names: every seed keeps its own log.
 * @type {Record<string, string[]>}
 */
const SCOPES = {
  log: ["seed"],
  answer: ["task", "seed"],
  program: ["task"],
  undo: ["view"],
  redo: ["view"],
};

/** The markup's own values, by key. */
const defaults = new Map([["view", "strides"]]);
/** @type {Map<string, string>} */
const values = new Map();
/**
 * The view that each setting belongs to. Settings are what a link describes. All else is a
 * student's work, which this page shares with its other tabs.
 * @type {Map<string, string>}
 */
const settings = new Map();
/** @type {(() => void)[]} */
const listeners = [];

/**
 * @param {string} name
 * @returns {string}
 */
function keyOf(name) {
  return [name, ...(SCOPES[name] ?? []).map(get)].join(" ");
}

/** @param {string} name */
export function defaultOf(name) {
  return defaults.get(keyOf(name)) ?? defaults.get(name) ?? "";
}

/** @param {string} name */
export function get(name) {
  return values.get(keyOf(name)) ?? defaultOf(name);
}

/** @param {string} name */
export function isKnown(name) {
  return values.has(keyOf(name));
}

/** @param {string} view */
export function settingsOf(view) {
  return [...settings.keys()].filter((name) => settings.get(name) === view);
}

/** @param {() => void} listener */
export function onChange(listener) {
  listeners.push(listener);
}

/** @param {() => void} use of the browser's storage, which may be switched off or full */
function withStore(use) {
  try {
    use();
  } catch {
    byId("unsaved").hidden = false;
  }
}

/**
 * @param {string} name
 * @param {string | number} value
 */
function put(name, value) {
  values.set(keyOf(name), String(value));
  withStore(() => localStorage.setItem(STORE_PREFIX + keyOf(name), String(value)));
}

function announce(notice = "") {
  fill("notice", notice);
  for (const stack of ["undo", "redo"]) {
    const label = snapshots(stack).at(-1)?.label;
    byId(stack).toggleAttribute("disabled", !label);
    byId(stack).title = label ?? "";
  }
  listeners.forEach((listener) => listener());
}

/** @param {Changes} changes applied in their order, so a seed comes before its log */
export function set(changes) {
  Object.entries(changes).forEach(([name, value]) => put(name, value));
  announce();
}

/**
 * @param {string} stack "undo" or "redo"
 * @returns {Snapshot[]}
 */
function snapshots(stack) {
  return JSON.parse(get(stack) || "[]");
}

/**
 * Makes changes, and adds what they overwrite to a stack.
 * @param {string} stack
 * @param {string} label
 * @param {Changes} changes
 * @returns {boolean} whether they overwrote anything but defaults
 */
function swap(stack, label, changes) {
  /** @type {Record<string, string>} */
  const before = {};
  let hadWork = false;
  for (const [name, value] of Object.entries(changes)) {
    if (get(name) !== String(value)) {
      hadWork ||= get(name) !== defaultOf(name);
      before[keyOf(name)] = get(name);
      put(name, value);
      // An undone log or program comes back on screen, with its seed or task.
      (SCOPES[name] ?? []).forEach((scope) => (before[scope] ??= get(scope)));
    }
  }
  if (Object.keys(before).length > 0) {
    const kept = snapshots(stack).slice(1 - MOST_SNAPSHOTS);
    put(stack, JSON.stringify([...kept, { label, values: before }]));
  }
  return hadWork;
}

/**
 * As set(), but it can be undone.
 * @param {string} label what made the change, as "Reset"
 * @param {Changes} changes
 */
export function replace(label, changes) {
  const hadWork = swap("undo", label, changes);
  announce(hadWork ? `${label} replaced what was here. Undo brings it back.` : "");
}

/**
 * @param {string} from
 * @param {string} to
 */
function restore(from, to) {
  const stack = snapshots(from);
  const snapshot = stack.pop();
  if (snapshot) {
    put(from, JSON.stringify(stack));
    swap(to, snapshot.label, snapshot.values);
  }
  announce();
}

function readStore() {
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(STORE_PREFIX))) {
    values.set(key.slice(STORE_PREFIX.length), localStorage.getItem(key) ?? "");
  }
}

/** @param {StorageEvent} event a change in another tab */
function adopt({ key, newValue }) {
  const name = key?.startsWith(STORE_PREFIX) ? key.slice(STORE_PREFIX.length) : "view";
  if (name !== "view" && !settings.has(name) && newValue !== null) {
    values.set(name, newValue);
    announce();
  }
}

/**
 * @param {string} name
 * @param {string} value
 * @param {string} [view] for a setting
 */
export function declare(name, value, view) {
  defaults.set(name, value);
  if (view) {
    settings.set(name, view);
  }
}

export function startState() {
  withStore(readStore);
  addEventListener("storage", adopt);
  byId("undo").addEventListener("click", () => restore("undo", "redo"));
  byId("redo").addEventListener("click", () => restore("redo", "undo"));
}
