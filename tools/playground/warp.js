// Lab 1: the lines and sectors of one warp's load.
import { figure, fill, hasBit, make, upTo } from "./dom.js";
import { ask, card } from "./library.js";
import { get } from "./state.js";

export function renderWarp() {
  const { lines } = ask("warp", get("bytes"), get("first"), get("step"), get("lanes"));
  const sectorBytes = card("memory.sector_bytes");
  const sectorsInLine = upTo(card("memory.line_bytes") / sectorBytes);
  let sectors = 0;
  let wanted = 0;
  const rows = lines.map((line) => {
    const bytes = BigInt(line.bytes);
    const boxes = sectorsInLine.map((sector) => {
      const moved = hasBit(BigInt(line.sectors), sector);
      const marks = upTo(sectorBytes).map((byte) => hasBit(bytes, sector * sectorBytes + byte));
      const count = marks.filter(Boolean).length;
      sectors += Number(moved);
      wanted += count;
      return make(
        moved ? "div.sector.moved" : "div.sector",
        { role: "img", "aria-label": `sector ${sector}: ${count} bytes wanted` },
        ...marks.map((mark) => make(mark ? "i.wanted" : "i")),
      );
    });
    return make("div.line", {}, make("code", {}, line.address), ...boxes);
  });
  const moved = sectors * sectorBytes;
  fill(
    "warp-figures",
    figure("warp-sectors", sectors, "sectors"),
    figure("warp-lines", lines.length, "lines, a request each"),
    figure("warp-share", `${Math.round((100 * wanted) / moved)}%`,
      `wanted: ${wanted} of the ${moved} bytes that move`),
  );
  fill("warp-picture", ...rows);
}
