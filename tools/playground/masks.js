// The editor of an XOR hash: a row of toggles for each mask.
import { bitRange, byId, fill, hasBit, hex, make, reveal, upTo } from "./dom.js";
import { ask, card } from "./library.js";
import { defaultOf, get, replace, set } from "./state.js";

const LINE_BITS = Math.log2(card("memory.line_bytes"));
const SHOWN_BITS = 24;
const TEACHING_MASKS = 5;
export const BIT_FIELD = upTo(TEACHING_MASKS).map((bit) => hex(1 << (LINE_BITS + bit))).join(",");
/** @type {Record<string, number[]>} */
const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, 1], ArrowRight: [0, -1] };

/** The one toggle that the Tab key reaches; the arrow keys reach the others. */
let cursor = { row: 0, bit: LINE_BITS };
/** The masks for which the grid was last scrolled. A toggle must not move it under the finger. */
let scrolledFor = "";

/**
 * @param {bigint[]} masks
 * @param {number} row
 * @param {number} bit
 */
function toggle(masks, row, bit) {
  const id = `bit-${row}-${bit}`;
  const on = hasBit(masks[row], bit);
  const label = `address bit ${bit} in set bit ${row}`;
  const button = make("button", { id, tabindex: -1, "aria-pressed": on, "aria-label": label },
    on ? "1" : "·");
  button.addEventListener("click", () => {
    cursor = { row, bit };
    const flipped = masks.map((mask, i) => (i === row ? mask ^ (1n << BigInt(bit)) : mask));
    scrolledFor = flipped.map(hex).join(",");
    set({ masks: scrolledFor });
  });
  button.addEventListener("keydown", (event) => {
    const [down, left] = MOVES[event.key] ?? [];
    const next = document.getElementById(`bit-${row + down}-${bit + left}`);
    if (next) {
      [button.tabIndex, next.tabIndex] = [-1, 0];
      cursor = { row: row + down, bit: bit + left };
      next.focus();
      reveal(next);
    }
    if (event.key in MOVES) {
      event.preventDefault();
    }
  });
  return make("td", {}, button);
}

/**
 * On a narrow screen, shows the lowest bit in use and as many of the higher ones as fit.
 * @param {number[]} used highest first
 */
function scrollToBits(used) {
  if (scrolledFor !== get("masks")) {
    scrolledFor = get("masks");
    used.forEach((bit) => reveal(byId(`bit-0-${bit}`)));
  }
}

/** @param {boolean} opening */
export function renderMasks(opening) {
  const reply = ask("masks", get("masks"));
  const masks = reply.masks.map(BigInt);
  const lowest = masks.some((mask) => mask % (1n << BigInt(LINE_BITS)) !== 0n) ? 0 : LINE_BITS;
  const bits = bitRange(masks, lowest, Math.max(SHOWN_BITS, cursor.bit));
  const headings = bits.map((bit) => make("th", { scope: "col" }, bit));
  fill(
    "mask-grid",
    make("tr", {}, make("th", { scope: "row" }, "address bit"), ...headings),
    ...masks.map((_, row) => make("tr", {}, make("th", { scope: "row" }, `set bit ${row}`),
      ...bits.map((bit) => toggle(masks, row, bit)))),
  );
  const row = Math.min(cursor.row, masks.length - 1);
  byId(`bit-${row}-${Math.max(cursor.bit, lowest)}`).tabIndex = 0;
  scrolledFor = opening ? "" : scrolledFor;
  scrollToBits(bits.filter((bit) => masks.some((mask) => hasBit(mask, bit))));
  const sets = 2 ** masks.length;
  fill("mask-rank", reply.rank === masks.length
    ? `The masks are independent, so all ${sets} sets can be reached.`
    : `The masks have rank ${reply.rank}: only ${2 ** reply.rank} of ${sets} sets can be reached.`);
}

export function startMasks() {
  const presets = {
    "use-bits": BIT_FIELD,
    "use-xor": defaultOf("masks"),
    "use-card": ask("key", "l1.masks").numbers.join(","),
  };
  for (const [id, masks] of Object.entries(presets)) {
    byId(id).addEventListener("click", () => replace(`“${byId(id).textContent}”`, { masks }));
  }
}
