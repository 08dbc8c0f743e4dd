// Labs 4 and 5: a cache that shows only latencies. The state holds the loads that were typed, and
// a seed fixes the cache and its noise, so each rendering plays them again from the start.
import { byId, clearVerdict, figure, fill, hex, make, refusal, showVerdict } from "./dom.js";
import { ask } from "./library.js";
import { cacheFacts } from "./runner.js";
import { get, onChange, replace, set } from "./state.js";

const SHOWN_LOADS = 24;
const LONGEST_RANGE = 4096;
/** @type {Record<string, string>} */
const GOALS = {
  evict: "Find as many other lines in the target's set as the cache has ways.",
  recover: "Find masks that put addresses into the same sets as this cache does.",
};

/**
 * Expands "target" and ranges such as "0..0x1000+0x40"; the library reads the numbers.
 * @param {string} text
 * @param {Record<string, number>} facts
 */
function addressesIn(text, facts) {
  const number = (/** @type {string} */ word) =>
    BigInt(ask("number", `"${word}"`, word.replaceAll("target", hex(facts.target))).number);
  const words = text.replace(/\s*(\^|\.\.|\+)\s*/g, "$1").replace(/(\d)\s+(?=[KMG]i?B?\b)/g, "$1");
  return words.split(/[\s,]+/).filter(Boolean).flatMap((word) => {
    const range = /^(.+)\.\.([^+]+)(?:\+(.+))?$/.exec(word);
    if (!range) {
      return [number(word)];
    }
    const [first, last] = [number(range[1]), number(range[2])];
    const step = range[3] ? number(range[3]) : BigInt(facts.line_bytes);
    const length = step > 0n && last >= first ? Number((last - first) / step) + 1 : 0;
    if (!(length >= 1 && length <= LONGEST_RANGE)) {
      throw new RangeError(`a range must rise, and have at most ${LONGEST_RANGE} addresses`);
    }
    return Array.from({ length }, (_, index) => first + BigInt(index) * step);
  });
}

/**
 * Opens the cache afresh and makes the loads of a log.
 * @param {string} log
 */
export function replay(log) {
  const facts = cacheFacts(ask("open", get("task"), get("seed")).reply);
  const batches = log.split(";").filter(Boolean).map((text) => {
    const addresses = addressesIn(text, facts);
    const { over, reply } = ask("say", `load ${addresses.map(hex).join(" ")}`);
    if (over) {
      throw new RangeError(reply.slice("fail ".length));
    }
    return { text, addresses, latencies: reply.split(" ").map(Number) };
  });
  return { facts, batches };
}

/**
 * A bar for each load; a long batch shows its two ends.
 * @param {ReturnType<typeof replay>["batches"][number]} batch
 * @param {number} target
 */
function batchPicture({ text, addresses, latencies }, target) {
  const bars = addresses.map((address, index) => [Number(address), latencies[index]]);
  const hidden = bars.splice(SHOWN_LOADS / 2, Math.max(0, bars.length - SHOWN_LOADS));
  const items = bars.map(([address, cycles]) => make(
    address === target ? "li.target" : "li", { style: `--cycles: ${cycles}` },
    make("code", {}, address === target ? "target" : hex(address)), make("b", {}, cycles)));
  if (hidden.length > 0) {
    const cycles = hidden.map((bar) => bar[1]);
    const summary = `… ${hidden.length} more: ${Math.min(...cycles)} to ${Math.max(...cycles)}`;
    items.splice(SHOWN_LOADS / 2, 0, make("li", {}, summary));
  }
  const heading = make("code", {}, `Cycles for: ${text}`);
  return make("li", {}, heading, make("ul.latencies", {}, ...items));
}

export function renderMystery() {
  const { facts, batches } = replay(get("log"));
  const loads = batches.reduce((sum, batch) => sum + batch.addresses.length, 0);
  fill("goal", GOALS[get("task")] ?? GOALS.recover);
  fill(
    "mystery-facts",
    figure("mystery-sets", facts.sets, "sets"),
    figure("mystery-ways", facts.ways, "ways"),
    figure("mystery-line", facts.line_bytes, "bytes a line"),
    figure("mystery-bits", facts.address_bits, "address bits"),
    figure("mystery-target", hex(facts.target), "target"),
    figure("mystery-loads", loads, `of ${facts.loads} loads`),
  );
  fill("mystery-log", ...batches.reverse().map((batch) => batchPicture(batch, facts.target)));
}

/**
 * Calls back whenever one of some names gets another value.
 * @param {string[]} names
 * @param {() => void} action
 */
export function whenChanged(names, action) {
  let last = "";
  onChange(() => {
    const now = JSON.stringify(names.map(get));
    if (now !== last) {
      last = now;
      action();
    }
  });
}

/**
 * Runs a form's action, and shows what the library refuses beside the form. The verdict lasts
 * only as long as what it rests on.
 * @param {string} name
 * @param {string[]} inputs names in the state, besides the task and the seed
 * @param {(verdict: HTMLElement) => void} action
 */
export function onSubmit(name, inputs, action) {
  const verdict = byId(`${name}-verdict`);
  whenChanged(["task", "seed", ...inputs], () => clearVerdict(verdict));
  byId(`${name}-form`).addEventListener("submit", (event) => {
    event.preventDefault();
    clearVerdict(verdict);
    try {
      action(verdict);
    } catch (error) {
      showVerdict(verdict, false, refusal(error));
    }
  });
}

export function startMystery() {
  onSubmit("load", ["load", "log"], () => {
    const log = [get("log"), get("load").trim()].filter(Boolean).join(";");
    replay(log); // so that a mistake stays out of the state
    set({ log });
  });
  onSubmit("answer", ["answer", "log"], (verdict) => {
    const answer = addressesIn(get("answer"), replay(get("log")).facts);
    const { reply } = ask("say", `answer ${answer.map(hex).join(" ")}`);
    showVerdict(verdict, reply.startsWith("pass"), reply.slice("pass ".length));
  });
  byId("restart").addEventListener("click", () => replace("“Start cold”", { log: "" }));
  byId("new-cache").addEventListener("click", () => {
    replace("“New cache”", { seed: crypto.getRandomValues(new Uint32Array(1))[0] });
  });
}
