// The editor of a program for a mystery cache, with its Run and Stop buttons. At most one run is
// under way, and it ends as soon as the program or the cache on screen is no longer its own.
import { byId, fill, showVerdict, upTo } from "./dom.js";
import { onSubmit, replay, whenChanged } from "./mystery.js";
import { runProgram } from "./runner.js";
import { declare, get } from "./state.js";

const RECOVERY_STARTER = `// Return an array of masks. cache has
// address_bits, line_bytes, ways and sets.
// load() takes an array of addresses and
// gives their latencies.
print("cold and warm:", load([0, 0]));
// This is a plain bit field. Which higher
// bits belong in each mask?
return [0, 1, 2, 3, 4, 5].map(
  (bit) => cache.line_bytes << bit);`;

/** @type {(() => void) | null} */
let cancelRun = null;

/** @param {string} status */
function stopRun(status) {
  fill("program-status", cancelRun ? status : "");
  cancelRun?.();
  cancelRun = null;
  if (document.activeElement === byId("stop")) {
    byId("run").focus();
  }
  byId("stop").toggleAttribute("disabled", true);
}

/** @param {HTMLElement} verdict */
function startRun(verdict) {
  stopRun("");
  replay(""); // refuses a bad seed
  fill("program-output");
  fill("program-status", "Running…");
  byId("stop").toggleAttribute("disabled", false);
  cancelRun = runProgram(
    { source: get("program"), task: get("task"), seed: get("seed") },
    (line) => byId("program-output").append(`${line}\n`),
    (passed, feedback) => {
      stopRun("");
      showVerdict(verdict, passed, feedback);
    },
  );
}

export function startProgram() {
  declare("program recover", RECOVERY_STARTER);
  onSubmit("program", ["program"], startRun);
  byId("stop").addEventListener("click", () => stopRun("Stopped."));
  whenChanged(["task", "seed"], () => {
    stopRun("Stopped, as the cache has changed.");
    fill("program-output");
  });
  whenChanged(["program"], () => {
    if (cancelRun) {
      stopRun("Stopped, as the program has changed.");
    }
    fill("line-numbers", upTo(get("program").split("\n").length).map((at) => at + 1).join("\n"));
  });
  byId("program").addEventListener("scroll", () => {
    byId("line-numbers").scrollTop = byId("program").scrollTop;
  });
}
