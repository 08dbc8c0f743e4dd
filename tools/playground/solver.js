// Narrates how timing alone solves the mystery cache on screen. The students' page leaves this out.
import { fill, make } from "./dom.js";
import { ask } from "./library.js";
import { onSubmit, whenChanged } from "./mystery.js";
import { get } from "./state.js";

whenChanged(["task", "seed"], () => fill("solution"));
onSubmit("solve", [], () => {
  const { steps, answer, loads } = ask("solve", get("task"), get("seed"));
  fill("solution", ...steps.map((step) => make("li", {}, step)),
    make("li", {}, `Answer, after ${loads} loads: `,
      make("code", { id: "solved" }, answer.join(" "))));
});
