"""The playground in headless Chromium: test_playground.py PAGE ADAMEM_HASH"""

import base64
import json
import subprocess
import sys
import unittest
from pathlib import Path
from urllib.parse import urlencode

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "browser"))
from browser import Browser, find_chromium  # noqa: E402

PAGE, TOOL = sys.argv[1:3]
BIG_SEED = "18446744073709551557"  # beyond what a JavaScript number holds

EVICTION_PROGRAM = """
const evicts = (lines) => load([cache.target, ...lines, cache.target]).at(-1) > 100;
let lines = Array.from({length: 8 * cache.sets}, (_, i) => i * cache.line_bytes)
  .filter((line) => line !== cache.target);
for (let size = 64; size >= 1; size /= 2) {
  for (let at = 0; at < lines.length;) {
    const rest = [...lines.slice(0, at), ...lines.slice(at + size)];
    if (evicts(rest)) { lines = rest; } else { at += size; }
  }
}
print("<b>", lines.length);
return lines;
"""

# The darkest and lightest grey of a strip in an empty, a full and an overfull set of a screenshot.
GREY_RANGES = """async (png) => {
  const image = Object.assign(new Image(), {src: "data:image/png;base64," + png});
  await image.decode();
  const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
  canvas.filter = "grayscale(1)";
  canvas.drawImage(image, 0, 0);
  return ["heat0", "heat4", "over"].map((heat) => {
    const box = document.querySelector(".cell." + heat).getBoundingClientRect();
    const {data} = canvas.getImageData(box.x + 4, box.y + 4, 30, 1);
    const greys = data.filter((_, i) => i % 4 === 0);
    return [Math.min(...greys), Math.max(...greys)];
  });
}"""


def tool(*arguments, stdin=""):
    return subprocess.run([TOOL, *arguments], input=stdin, text=True, check=True,
                          capture_output=True).stdout


class Playground(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = cls.enterClassContext(Browser(1280, 800))

    def tearDown(self):
        self.assertEqual(self.browser.errors, [])
        self.assertEqual(self.browser.requests, [])

    def open(self, **state):
        self.browser.load(PAGE, "#" + urlencode(state))
        self.browser.wait_for("document.body.classList.contains('ready')")

    def element(self, name, member):
        return self.browser.evaluate(f"document.getElementById('{name}').{member}")

    def text(self, name):
        return self.element(name, "textContent")

    def submit(self, field, text):
        self.element(field, "select()")
        self.element(field, "focus()")
        self.browser.send("Input.insertText", text=text)
        self.browser.press("Enter")

    def figures(self, index):
        return [int(self.text(f"{index}-{name}")) for name in ("used", "worst", "misses")]

    def test_walks_equal_the_tool(self):
        masks = "0x1080,0x2100,0x10200,0x8400,0x800"
        report = tool("stride", "--json", "--config", "teach-bits", "--hash", "bits,prime",
                      "--masks", masks, "--count", "96", "--strides", "128..1M,3968")
        results = {(row["hash"], row["stride_bytes"]): row for row in json.loads(report)["results"]}
        for stride in (256, 3968, 16384):
            self.open(masks=masks, loads=96, stride=stride)
            for index in ("bits", "masks"):
                row = results[index, stride]
                self.assertEqual(self.figures(index), [row["used"], row["worst"], row["misses"]])
                cells = self.browser.evaluate(f"""[...document.querySelectorAll(
                    '#map-{index} .cell')].map(cell => Number(cell.textContent))""")
                self.assertEqual((len(cells), sum(cells), max(cells)), (32, 96, row["worst"]))
        sweep = self.browser.evaluate(
            "[...document.querySelectorAll('#sweep td')].map(cell => parseInt(cell.textContent))")
        self.assertEqual(sweep, [-(-100 * results[index, 128 << doublings]["misses"] // 96)
                                 for index in ("bits", "prime", "masks")
                                 for doublings in range(14)])

    def test_the_cards_masks_equal_the_tool(self):
        self.open(stride=2 ** 26)
        self.browser.click("#use-card")
        report = tool("stride", "--json", "--hash", "config", "--strides", "64M")
        row = json.loads(report)["results"][0]
        self.assertEqual(self.figures("masks"), [row["used"], row["worst"], row["misses"]])

    def test_places_equal_the_tool(self):
        for address in ("0", "0x38ca01280", "25769803775", "0xfedcba9876543210"):
            self.open(view="where", address=address)
            place = json.loads(tool("where", "--json", address))
            for field in ("l1_set", "slice", "l2_set", "controller", "channel", "bank", "row",
                          "column"):
                self.assertEqual(int(self.text("place-" + field)), place[field], (address, field))
        self.browser.click("#address-bit-4")
        self.assertEqual(self.element("address", "value"), "0xfedcba9876543200")

    def test_a_warps_counts_pass_the_tools_check(self):
        self.open(view="warp", bytes=16, first=64, step=16)
        answer = f"{self.text('warp-sectors')} {self.text('warp-lines')}"
        self.assertTrue(tool("lab", "1", "wide=" + answer).startswith("pass"))

    def test_every_question_is_there_and_tells_right_from_wrong(self):
        self.open()
        for lab in range(1, 6):
            for question in json.loads(tool("lab", "--json", str(lab)))["questions"]:
                self.assertEqual(self.element(f"lab{lab}-{question['key']}",
                                              "labels[0].textContent"), question["prompt"])
        self.submit("lab2-stride_4096", "1 63")
        self.assertIn("✗", self.text("lab2-stride_4096-verdict"))
        self.submit("lab2-stride_4096", "1 64")
        self.assertIn("✓", self.text("lab2-stride_4096-verdict"))
        self.browser.click("#use-bits")
        self.browser.click("#lab3-strides-mine")
        self.assertIn("✗", self.text("lab3-strides-verdict"))
        self.submit("masks", ",".join(f"b{bit}^b{bit + 5}^b{bit + 10}" for bit in range(7, 12)))
        self.browser.click("#lab3-strides-mine")
        self.assertIn("✓", self.text("lab3-strides-verdict"))

    def test_keys_edit_the_hash_and_the_url_brings_it_back(self):
        self.open(masks="0x80,0x100,0x200,0x400,0x800")
        self.element("stride", "focus()")
        self.browser.press("Tab")
        self.browser.press("ArrowLeft")
        self.assertEqual(self.element("stride", "value"), "1920")
        for key in ["Tab"] * 6 + ["ArrowDown"] + ["ArrowLeft"] * 5 + [" ", "ArrowLeft", "Enter"]:
            self.browser.press(key)
        self.assertEqual(self.element("masks", "value"), "0x80,0x3100,0x200,0x400,0x800")
        before = self.text("strides")
        fragment = self.browser.wait_for("location.hash.includes('0x3100') && location.hash")
        self.browser.load(PAGE, fragment)
        self.browser.wait_for("document.body.classList.contains('ready')")
        self.assertEqual(self.text("strides"), before)

    def test_mystery_latencies_equal_the_tool(self):
        self.open(view="mystery", seed=BIG_SEED)
        target = self.text("mystery-target")
        self.submit("load", "target 0..0x80 target")
        self.submit("load", "0x40")
        served = tool("serve", "evict", "--seed", BIG_SEED,
                      stdin=f"load {target} 0 0x40 0x80 {target} 0x40\n")
        greeting, latencies = served.splitlines()[:2]
        self.assertIn("target=" + target, greeting)
        shown = self.browser.evaluate(
            "[...document.querySelectorAll('.latencies b')].map(b => b.textContent)")
        self.assertEqual(shown[1:] + shown[:1], latencies.split())

    def test_a_solution_passes_here_and_in_the_tool(self):
        for task in ("evict", "recover"):
            self.open(view="mystery", seed=7, task=task)
            self.browser.click("#solve")
            answer = self.text("solved")
            self.assertIn("\npass", tool("serve", task, "--seed", "7", stdin=f"answer {answer}\n"))
            self.submit("answer", answer.rsplit(" ", 1)[0])
            self.assertIn("✗", self.text("answer-verdict"))
            self.submit("answer", answer)
            self.assertIn("✓", self.text("answer-verdict"))

    def test_programs_are_judged(self):
        for program, verdict in (("return [0];", "has 4 addresses"), ("1;", "array"),
                                 ("throw new Error('oops');", "oops"), ("\n(]", "line 2"),
                                 ("for (;;) load(Array(999).fill(0));", "more than 20000 loads"),
                                 (EVICTION_PROGRAM, "✓")):
            self.open(view="mystery", program=program)
            self.assertEqual(self.text("program-verdict"), "", "a link must not run its program")
            self.browser.click("#run")
            self.assertIn(verdict, self.browser.wait_for(
                "document.getElementById('program-verdict').textContent"))
        self.assertEqual(self.text("program-output"), "<b> 4")

    def test_bad_state_gets_a_message_and_stays_text(self):
        markup = '<img src="x">\\'
        for state, message in (({"stride": "0"}, "stride"), ({"masks": ""}, "masks"),
                               ({"masks": markup}, "<img"), ({"loads": "1e9"}, "loads"),
                               ({"view": "where", "address": "0x1" + "0" * 16}, "address"),
                               ({"view": "warp", "bytes": "17"}, "bytes"),
                               ({"view": "mystery", "seed": "-1"}, "seed"),
                               ({"view": "mystery", "log": markup}, "<img"),
                               ({"view": "mystery", "log": "0..9+0"}, "range")):
            self.open(**state)
            self.assertIn(message, self.text("problem"))
            self.assertEqual(self.browser.evaluate("document.images.length"), 0)
            self.browser.click("#reset")
            self.assertEqual(self.text("problem"), "")

    def test_a_screenshot_shows_the_heat_without_colour(self):
        self.open(masks="0x1000,0x2000,0x4000,0x8000,0x10000", stride=4096, loads=128)
        picture = base64.b64encode(self.browser.screenshot()).decode()
        empty, full, overfull = self.browser.evaluate(f"({GREY_RANGES})('{picture}')")
        self.assertGreater(empty[0] - full[1], 120)
        self.assertLess(empty[1] - empty[0], 10)
        self.assertGreater(overfull[1] - overfull[0], 50, "hatching")

    def test_every_view_fits_a_phone_and_names_its_controls(self):
        self.addCleanup(self.browser.resize, 1280, 800)
        self.browser.resize(400, 800)
        for view in ("warp", "strides", "where", "mystery"):
            self.open(view=view)
            self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 400)
            self.assertEqual(self.browser.evaluate("""[...document.querySelectorAll(
                'input, textarea')].filter(e => !e.labels.length && !e.ariaLabel).length"""), 0)


if __name__ == "__main__":
    if not find_chromium():
        print("skipped: Chromium is not installed")
        sys.exit(77)
    unittest.main(argv=sys.argv[:1] + sys.argv[3:])
