// One load's journey through the RTX 4090: cold, again from the same SM, and from another SM. The
// library simulates all three, and its observer reports each station with its time.
import { byId, fill, make } from "./dom.js";
import { ask, card, numberIn } from "./library.js";
import { get, set } from "./state.js";

/** @typedef {import("./library.js").Passage} Passage */
/** @typedef {{trip: number, part: string, ps: number, text: string}} Moment */

const MOMENT_MS = 1400;
const TRIPS = ["Cold", "Warm", "From another SM"];
const PATH = ["Warp", "Coalescer", "L1", "TLB", "Crossbar", "L2", "Controller", "DRAM"];
/**
 * The part where each of the observer's stations lies, and what happens there.
 * @type {Record<string, [string, (step: Passage) => string]>}
 */
const STATIONS = {
  coalescer: ["Coalescer", (step) =>
    `The 32 addresses become one request, for ${step.sectors} sectors of one line.`],
  L1: ["L1", (step) => `Set ${step.index} ${step.hit ? "has the line: a hit" : "misses"}.`],
  TLB: ["TLB", (step) =>
    `The physical address is ${step.address}${step.hit ? "" : ", after a TLB miss"}.`],
  crossbar: ["Crossbar", (step) => `The request leaves for slice ${step.index}.`],
  L2: ["L2", (step) =>
    `Set ${step.index} of slice ${step.unit} ${step.hit ? "has the line: a hit" : "misses"}.`],
  controller: ["Controller", (step) =>
    `Controller ${step.unit} queues it for channel ${step.channel}.`],
  activate: ["DRAM", (step) => `Bank ${step.index} opens row ${step.row}.`],
  read: ["DRAM", (step) => `Column ${step.column} is read: one sector.`],
  "L2 fill": ["L2", (step) => `The data is back in slice ${step.unit}, which keeps a copy.`],
  "L1 fill": ["L1", () => "The data has crossed the crossbar, and L1 keeps a copy."],
  return: ["Warp", () => "The warp has its 32 floats."],
};

/** The simulation does not depend on the moment shown. */
let simulated = { load: "", trips: /** @type {import("./library.js").Trip[]} */ ([]) };
let player = 0;

function trips() {
  const load = JSON.stringify([get("from"), get("sm")]);
  if (load !== simulated.load) {
    simulated = { load, trips: ask("journey", get("from"), get("sm")).trips };
  }
  return simulated.trips;
}

/** @returns {Moment[]} */
function moments() {
  return trips().flatMap(({ sm, steps }, trip) => [
    { trip, part: "Warp", ps: 0, text: `A warp of SM ${sm} issues the load.` },
    ...steps.map((step) => {
      const [part, describe] = STATIONS[step.station] ?? [step.station, () => "It passes here."];
      return { trip, part, ps: step.ps, text: describe(step) };
    }),
  ]);
}

/** @param {number} ps */
function nanoseconds(ps) {
  return `${(ps / 1000).toFixed(1)} ns`;
}

function currentMoment() {
  return Math.min(numberIn("the moment", get("moment")), moments().length - 1);
}

/**
 * One trip's moments. Each has a bar from the moment before, on the scale of the longest trip.
 * @param {Moment[]} all
 * @param {number} trip
 */
function tripColumn(all, trip) {
  const [now, longest] = [currentMoment(), Math.max(...trips().map(({ ps }) => ps))];
  const { ps } = trips()[trip];
  const items = all.flatMap((moment, at) => {
    const [from, to] = [moment.ps && all[at - 1].ps, moment.ps].map((time) => 100 * time / longest);
    return moment.trip !== trip ? [] : make(at === now ? "li.now" : "li",
      { style: `--from: ${from}%; --to: ${to}%` },
      make("b", {}, nanoseconds(moment.ps)),
      make("span", {}, make("i", {}, moment.part), " ", moment.text));
  });
  const cycles = Math.round((ps * card("sm.clock_mhz")) / 1e6);
  return make("div", {},
    make("h3", {}, `${TRIPS[trip]}: `, make("span", { id: `trip-${trip}` }, nanoseconds(ps)),
      `, ${cycles} cycles`),
    make("ol.moments", {}, ...items));
}

export function renderJourney() {
  const all = moments();
  const moment = all[currentMoment()];
  const visited = all.slice(0, currentMoment()).filter(({ trip }) => trip === moment.trip);
  byId("moment").setAttribute("max", String(all.length - 1));
  fill("path", ...PATH.map((part) => make(
    part === moment.part ? "li.now" : visited.some((past) => past.part === part) ? "li.past" : "li",
    {}, part)));
  fill("caption", make("b", {}, `${TRIPS[moment.trip]}, ${nanoseconds(moment.ps)}.`), " ",
    moment.text);
  fill("trips", ...TRIPS.map((_, trip) => tripColumn(all, trip)));
}

function pause() {
  clearInterval(player);
  player = 0;
  fill("play", "Play");
}

/** @param {number} by */
function moveMoment(by) {
  if (get("view") !== "journey" || byId("journey").classList.contains("stale")) {
    return false;
  }
  const moment = Math.max(0, Math.min(currentMoment() + by, moments().length - 1));
  set({ moment });
  return moment < moments().length - 1;
}

export function startJourney() {
  byId("play").addEventListener("click", () => {
    if (player) {
      pause();
      return;
    }
    if (!moveMoment(0)) {
      set({ moment: 0 });
    }
    fill("play", "Pause");
    player = setInterval(() => moveMoment(1) || pause(), MOMENT_MS);
  });
  for (const [id, by] of Object.entries({ earlier: -1, later: 1 })) {
    byId(id).addEventListener("click", () => {
      pause();
      moveMoment(by);
    });
  }
}
