// Labs 2 and 3: one strided walk under the bit field and under the edited hash.
import { byId, figure, fill, make, refusal, upTo } from "./dom.js";
import { ask, card, numberIn } from "./library.js";
import { renderMasks } from "./masks.js";
import { get, set } from "./state.js";

/** @typedef {import("./library.js").Spread} Spread */

const INDEXES = { bits: "Bit field", prime: "Prime modulo", masks: "Your hash" };
const MISS_KINDS = /** @type {const} */ (["compulsory", "capacity", "conflict"]);
const SWEPT_STRIDES = upTo(14).map((doublings) => card("memory.line_bytes") << doublings);

/**
 * @param {string} index
 * @param {string | number} stride
 */
function walk(index, stride) {
  return ask("walk", index, get("masks"), get("ways"), get("base"), stride, get("loads"));
}

/**
 * Lightness carries the count, and an overfull set is also hatched.
 * @param {number} lines
 * @param {number} ways
 */
function heat(lines, ways) {
  return lines > ways ? "over" : `heat${Math.ceil((4 * lines) / ways)}`;
}

/**
 * @param {string} index
 * @param {Spread} spread
 */
function renderHeatMap(index, spread) {
  const sets = spread.lines.length;
  const columns = Math.min(sets, sets > 256 ? 64 : sets > 64 ? 32 : 8);
  const cells = spread.lines.map((lines, number) => make(
    `div.cell.${heat(lines, spread.ways)}`,
    { title: `set ${number}: ${lines} lines` },
    lines > 0 && sets <= 256 ? make("span", {}, lines) : "",
  ));
  const summary = `${spread.used} of ${sets} sets used; the fullest has ${spread.worst} lines`;
  fill(
    `map-${index}`,
    make(`div.heat-map.columns${columns}`,
      { role: "img", "aria-label": summary, style: `--columns: ${columns}` }, ...cells),
    make("div.figures", {},
      figure(`${index}-used`, spread.used, `of ${sets} sets used`),
      figure(`${index}-worst`, spread.worst, "in the fullest"),
      figure(`${index}-misses`, spread.misses, `of ${spread.loads} miss again`)),
    make("p", {}, "Misses of both walks: ",
      ...MISS_KINDS.flatMap((kind, at) =>
        [at ? ", " : "", make("b", { id: `${index}-${kind}` }, spread[kind]), ` ${kind}`])),
  );
}

/** @param {number} stride */
function strideHeading(stride) {
  const [unit, scale] = stride >= 2 ** 20 ? ["M", 2 ** 20] : stride >= 1024 ? ["K", 1024] : ["", 1];
  const button = make("button",
    { id: `sweep-${stride}`, "aria-pressed": numberIn("the stride", get("stride")) === stride },
    `${stride / scale}${unit}`);
  button.addEventListener("click", () => set({ stride }));
  return make("th", { scope: "col" }, button);
}

/** The sweep does not depend on the stride, so a dragged slider need not walk it again. */
let swept = { cache: "", rows: /** @type {HTMLElement[]} */ ([]) };

function sweepRows() {
  return Object.entries(INDEXES).map(([index, name]) => make(
    "tr", {}, make("th", { scope: "row" }, name),
    ...SWEPT_STRIDES.map((stride) => {
      const { misses, loads } = walk(index, stride);
      const percent = make("span", {}, `${Math.ceil((100 * misses) / loads)}%`);
      return make(misses > 0 ? "td.over" : "td.heat0", {}, percent);
    }),
  ));
}

function renderSweep() {
  const cache = ["masks", "ways", "base", "loads"].map(get).join("\n");
  if (cache !== swept.cache) {
    swept = { cache, rows: sweepRows() };
  }
  fill("sweep", make("tr", {}, make("th", { scope: "row" }, "stride"),
    ...SWEPT_STRIDES.map(strideHeading)), ...swept.rows);
}

/** @param {boolean} opening */
export function renderStrides(opening) {
  renderMasks(opening);
  for (const index of ["bits", "masks"]) {
    renderHeatMap(index, walk(index, get("stride")));
  }
  renderSweep();
}

export function startStrides() {
  for (const [id, factor] of Object.entries({ halve: 0.5, double: 2 })) {
    byId(id).addEventListener("click", () => {
      try {
        const stride = Math.ceil(numberIn("the stride", get("stride")) * factor);
        set({ stride: Math.min(2 ** 31, Math.max(1, stride)) });
      } catch (error) {
        refusal(error); // the view already reports it
      }
    });
  }
}
