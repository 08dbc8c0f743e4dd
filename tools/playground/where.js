// One address on its way through the RTX 4090, with the library's own working.
import { bitRange, byId, fill, hasBit, hex, make, reveal, upTo } from "./dom.js";
import { ask, card } from "./library.js";
import { declare, get, set } from "./state.js";

/** @typedef {import("./library.js").Step} Step */

const PARTS = ["L1 set", "L2 slice", "L2 set", "DRAM"];
const PART_KEYS = ["l1", "slice", "l2-set", "dram"];
const STOPS = [
  { field: "l1_set", name: "L1 set", key: "l1.sets", columns: 16 },
  { field: "slice", name: "L2 slice", key: "l2.slices", columns: 6 },
  { field: "l2_set", name: "L2 set", key: "l2.sets", columns: 32 },
  { field: "controller", name: "Controller", key: "dram.controllers", columns: 4 },
  { field: "channel", name: "Channel", key: "dram.channels", columns: 2 },
  { field: "bank", name: "Bank", key: "dram.banks", columns: 4 },
];
const ADDRESS_BITS = 35;

/** @param {bigint} address */
function addressBits(address) {
  const bits = bitRange([address], 0, ADDRESS_BITS - 1);
  const buttons = bits.map((bit) => {
    const on = hasBit(address, bit);
    const button = make("button",
      { id: `address-bit-${bit}`, "aria-pressed": on, "aria-label": `address bit ${bit}` },
      Number(on));
    button.addEventListener("click", () => set({ address: hex(address ^ (1n << BigInt(bit))) }));
    return make("td", {}, button);
  });
  return [
    make("tr", {}, ...bits.map((bit) => make("th", { scope: "col" }, bit))),
    make("tr", {}, ...buttons),
  ];
}

/**
 * @param {typeof STOPS[number]} stop
 * @param {number} value
 */
function stopPicture({ field, name, key, columns }, value) {
  const count = card(key);
  return make("li", {},
    make("h3", {}, name),
    make("p", {}, make("b", { id: `place-${field}` }, value), ` of ${count}`),
    make("div.units", { style: `--columns: ${columns}`, "aria-hidden": true },
      ...upTo(count).map((unit) => make(unit === value ? "i.here" : "i"))));
}

/**
 * A row for each mask: the bits that it takes from the input, and their parity.
 * @param {Step} step
 */
function parityTable(step) {
  const input = BigInt(step.input);
  const masks = step.masks.map(BigInt);
  const bits = bitRange([input, ...masks], 0, 0);
  const rows = masks.map((mask, index) => make("tr", {},
    make("th", { scope: "row" }, hex(mask)),
    ...bits.map((bit) => (hasBit(mask, bit)
      ? make(hasBit(input, bit) ? "td.heat4" : "td.heat1", {}, Number(hasBit(input, bit)))
      : make("td", {}, "·"))),
    make("th", {}, `→ bit ${index} = ${Number(hasBit(BigInt(step.value), index))}`)));
  const headings = bits.map((bit) => make("th", { scope: "col" }, bit % 4 === 0 ? bit : ""));
  return make("div.scroll", {},
    make("table.parities", {}, make("tr", {}, make("th", {}, "mask"), ...headings), ...rows));
}

/** @param {Step} step */
function stepText(step) {
  const equation = make("p.equation", {}, `${step.name} = ${step.rule} = `,
    make("b", {}, step.value));
  return step.masks.length > 0 ? [equation, parityTable(step)] : [equation];
}

/** @param {number} part */
function working(part) {
  return /** @type {HTMLDetailsElement} */ (byId(`working-${part}`).parentElement);
}

/** @param {boolean} opening */
export function renderWhere(opening) {
  const { address, place, steps, neighbours } = ask("where", get("address"));
  fill("address-bits", ...addressBits(BigInt(address)));
  if (opening) {
    reveal(byId(`address-bit-${BigInt(address).toString(2).length - 1}`));
  }
  fill("stops", ...STOPS.map((stop) => stopPicture(stop, place[stop.field])),
    make("li", {},
      make("h3", {}, "Row"), make("p", {}, make("b", { id: "place-row" }, place.row)),
      make("h3", {}, "Column"), make("p", {}, make("b", { id: "place-column" }, place.column))));
  PARTS.forEach((name, part) => {
    fill(`working-${part}`, ...steps.filter((step) => step.part === part).flatMap(stepText));
    fill(`working-${part}-name`, `The working: ${name}`);
    working(part).open = get("working").split(",").includes(PART_KEYS[part]);
  });
  fill("neighbours", `${neighbours.length} lines of this address's aligned `,
    `${card("map.block_bytes") / 1024} KiB are in slice ${place.slice}: `,
    make("code", {}, neighbours.join(" ")));
}

export function startWhere() {
  declare("working", PART_KEYS[0], "where");
  PARTS.forEach((_, part) => {
    byId(`working-${part}-name`).addEventListener("click", (event) => {
      event.preventDefault();
      const open = PART_KEYS.filter((_, other) => working(other).open !== (other === part));
      set({ working: open.join(",") });
    });
  });
}
