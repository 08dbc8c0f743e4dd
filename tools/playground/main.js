// Starts the page's parts, and shows the view that the state names.
import { byId, fill, refusal } from "./dom.js";
import { startFields } from "./fields.js";
import { renderJourney, startJourney } from "./journey.js";
import { goTo, startLinks } from "./links.js";
import { startMasks } from "./masks.js";
import { renderMystery, startMystery } from "./mystery.js";
import { startProgram } from "./program.js";
import { startQuestions } from "./questions.js";
import { defaultOf, get, onChange, replace, settingsOf, startState } from "./state.js";
import { renderStrides, startStrides } from "./strides.js";
import { renderWarp } from "./warp.js";
import { renderWhere, startWhere } from "./where.js";

/** @type {Record<string, (opening: boolean) => void>} */
const VIEWS = {
  warp: renderWarp,
  strides: renderStrides,
  where: renderWhere,
  journey: renderJourney,
  mystery: renderMystery,
};

function render() {
  const current = get("view");
  const opening = byId(current).hidden;
  for (const view of Object.keys(VIEWS)) {
    byId(view).hidden = view !== current;
    byId(`show-${view}`).setAttribute("aria-pressed", String(view === current));
  }
  let problem = "";
  try {
    VIEWS[current](opening);
  } catch (error) {
    problem = `✗ ${refusal(error)}`;
  }
  fill("problem", problem);
  byId(current).classList.toggle("stale", problem !== "");
}

/** Leaves the answers to the labs alone, and of the mystery cache the other task's program. */
function reset() {
  const work = get("view") === "mystery" ? ["log", "answer", "program", "load"] : [];
  const names = [...work, ...settingsOf(get("view")).filter((name) => name !== "task")];
  replace("Reset", Object.fromEntries(names.map((name) => [name, defaultOf(name)])));
}

for (const view of Object.keys(VIEWS)) {
  byId(`show-${view}`).addEventListener("click", () => goTo(view));
}
byId("reset").addEventListener("click", reset);
document.body.classList.add("ready");
startState();
onChange(render);
startFields();
startMasks();
startStrides();
startWhere();
startJourney();
startMystery();
startProgram();
startQuestions();
startLinks(Object.keys(VIEWS));
