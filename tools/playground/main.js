// Shows the view that the state names.
import { byId, fill, refusal } from "./dom.js";
import { startMasks } from "./masks.js";
import { renderMystery, startMystery } from "./mystery.js";
import { startQuestions } from "./questions.js";
import { get, set, startState } from "./state.js";
import { renderStrides, startStrides } from "./strides.js";
import { renderWarp } from "./warp.js";
import { renderWhere } from "./where.js";

const VIEWS = new Map([
  ["warp", renderWarp],
  ["strides", renderStrides],
  ["where", renderWhere],
  ["mystery", renderMystery],
]);

function render() {
  const current = VIEWS.has(get("view")) ? get("view") : "strides";
  for (const view of VIEWS.keys()) {
    byId(view).hidden = view !== current;
    byId(`show-${view}`).setAttribute("aria-pressed", String(view === current));
  }
  let problem = "";
  try {
    VIEWS.get(current)?.();
  } catch (error) {
    problem = `✗ ${refusal(error)}`;
  }
  fill("problem", problem);
  byId(current).classList.toggle("stale", problem !== "");
}

for (const view of VIEWS.keys()) {
  byId(`show-${view}`).addEventListener("click", () => set({ view }));
}
startMasks();
startStrides();
startMystery();
startQuestions();
startState(render);
document.body.classList.add("ready");
