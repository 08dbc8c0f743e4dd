// Building the page. Text is only ever added as text, since a link can put anything in the state.

/** @typedef {Node | string | number} Child */

/**
 * @param {string} tag with its classes, as "div.cell.full"
 * @param {Record<string, string | number | boolean>} attributes
 * @param {...Child} children
 */
export function make(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) {
    element.setAttribute(key, String(value));
  }
  element.append(...children.map((child) => (typeof child === "number" ? String(child) : child)));
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function fieldById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * Replaces an element's content, and keeps the focus on the control that had it.
 * @param {string} id
 * @param {...(Node | string)} children
 */
export function fill(id, ...children) {
  const focused = document.activeElement?.id;
  byId(id).replaceChildren(...children);
  if (focused && document.activeElement?.id !== focused) {
    document.getElementById(focused)?.focus({ preventScroll: true });
  }
}

/**
 * A large number with its meaning.
 * @param {string} id
 * @param {Child} value
 * @param {string} meaning
 */
export function figure(id, value, meaning) {
  return make("div.figure", {}, make("b", { id }, value), " ", make("span", {}, meaning));
}

/**
 * Shows a verdict by sign and word as well as by colour.
 * @param {HTMLElement} element
 * @param {boolean} passed
 * @param {string} feedback
 */
export function showVerdict(element, passed, feedback) {
  element.className = `verdict ${passed ? "pass" : "fail"}`;
  element.textContent = passed ? `✓ ${feedback}` : `✗ Not yet: ${feedback}`;
}

/** @param {HTMLElement} element */
export function clearVerdict(element) {
  element.className = "";
  element.replaceChildren();
}

/**
 * Scrolls a wide table sideways, by as little as brings a cell clear of the row labels.
 * @param {HTMLElement} cell
 */
export function reveal(cell) {
  const pane = /** @type {HTMLElement} */ (cell.closest(".scroll"));
  const label = cell.closest("tr")?.querySelector("th[scope=row]");
  const [box, frame] = [cell.getBoundingClientRect(), pane.getBoundingClientRect()];
  const left = label?.getBoundingClientRect().right ?? frame.left;
  pane.scrollLeft += Math.max(0, box.right - frame.right) + Math.min(0, box.left - left);
}

/**
 * The message of what the library refused. Anything else is a fault of the page, and is thrown on.
 * @param {unknown} error
 */
export function refusal(error) {
  if (error instanceof RangeError) {
    return error.message;
  }
  throw error;
}

/** @param {number} count */
export function upTo(count) {
  return Array.from({ length: count }, (_, index) => index);
}

/** @param {bigint | number} value */
export function hex(value) {
  return `0x${value.toString(16)}`;
}

/**
 * @param {bigint} value
 * @param {number} bit
 */
export function hasBit(value, bit) {
  return ((value >> BigInt(bit)) & 1n) === 1n;
}

/**
 * The numbers of the bits to show, highest first: enough for every value.
 * @param {bigint[]} values
 * @param {number} lowest
 * @param {number} atLeast
 */
export function bitRange(values, lowest, atLeast) {
  const top = Math.max(atLeast, ...values.map((value) => value.toString(2).length - 1));
  return upTo(top - lowest + 1).map((index) => top - index);
}
