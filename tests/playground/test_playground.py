"""The playground in a headless browser.

test_playground.py chromium|firefox PAGE STUDENT_PAGE ADAMEM_HASH [TEST...]
"""

import base64
import json
import subprocess
import sys
import unittest
from pathlib import Path
from urllib.parse import unquote, urlencode

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "browser"))
from browser import Browser, find_chromium  # noqa: E402
from firefox import Firefox, find_firefox  # noqa: E402

NAME, PAGE, STUDENT_PAGE, TOOL = sys.argv[1:5]
DRIVER, FIND = {"chromium": (Browser, find_chromium), "firefox": (Firefox, find_firefox)}[NAME]
VIEWS = ("warp", "strides", "where", "journey", "mystery")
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

# Holds back the page's long timers until expire() is called, and counts its live workers.
FAKE_TIME_LIMIT = """{
  const [start, clear, held] = [setTimeout, clearTimeout, new Map()];
  let last = 0;
  window.setTimeout = (run, ms) => (ms < 5000 ? start(run, ms) : (held.set(--last, run), last));
  window.clearTimeout = (timer) => held.delete(timer) || clear(timer);
  window.expire = () => held.forEach((run) => run());
  window.workers = new Set();
  window.Worker = class extends Worker {
    constructor(url) { super(url); workers.add(this); }
    terminate() { workers.delete(this); super.terminate(); }
  };
  0;
}"""
ENDLESS_PROGRAM = "print('started'); for (;;) {}"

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


class Page(unittest.TestCase):
    """Each test starts with nothing stored."""

    def tearDown(self):
        self.browser.evaluate("localStorage.clear()")
        self.assertEqual(self.browser.errors, [])
        self.assertEqual(self.browser.requests, [])

    def open(self, page=PAGE, **state):
        self.browser.load(page, "#" + urlencode(state) if state else "")
        self.browser.wait_for("document.body.classList.contains('ready')")

    def element(self, name, member):
        return self.browser.evaluate(f"document.getElementById('{name}').{member}")

    def text(self, name):
        return self.element(name, "textContent")

    def field(self, name):
        """The field of that id or name that is on screen, as JavaScript."""
        return (f"[...document.querySelectorAll('#{name}, [name={name}]')]"
                ".find((field) => field.offsetParent)")

    def value(self, name):
        return self.browser.evaluate(self.field(name) + ".value")

    def enter(self, name, text):
        self.browser.evaluate(f"""((field) => {{
            field.focus();
            field.select();
            document.execCommand("insertText", false, {json.dumps(text)});
            return new Promise(requestAnimationFrame); // by which the field has scrolled into view
        }})({self.field(name)})""")

    def submit(self, name, text):
        self.enter(name, text)
        self.browser.press("Enter")

    def await_text(self, name):
        return self.browser.wait_for(f"document.getElementById('{name}').textContent")


def setUpModule():
    Page.browser = unittest.enterModuleContext(DRIVER(1280, 800))


class Figures(Page):
    def figures(self, index):
        return [int(self.text(f"{index}-{name}")) for name in ("used", "worst", "misses")]

    def test_walks_equal_the_tool(self):
        masks = "0x1080,0x2100,0x10200,0x8400,0x800"
        report = tool("stride", "--json", "--config", "teach-bits", "--hash", "bits,prime",
                      "--masks", masks, "--count", "96", "--split", "--strides", "128..1M,3968")
        results = {(row["hash"], row["stride_bytes"]): row for row in json.loads(report)["results"]}
        for stride in (256, 3968, 16384):
            self.open(masks=masks, loads=96, stride=stride)
            for index in ("bits", "masks"):
                row = results[index, stride]
                self.assertEqual(self.figures(index), [row["used"], row["worst"], row["misses"]])
                for kind in ("compulsory", "capacity", "conflict"):
                    self.assertEqual(int(self.text(f"{index}-{kind}")), row[kind])
                cells = self.browser.evaluate(f"""[...document.querySelectorAll(
                    '#map-{index} .cell')].map(cell => Number(cell.textContent))""")
                self.assertEqual((len(cells), sum(cells), max(cells)), (32, 96, row["worst"]))
        sweep = self.browser.evaluate(
            "[...document.querySelectorAll('#sweep td')].map(cell => parseInt(cell.textContent))")
        self.assertEqual(sweep, [-(-100 * results[index, 128 << doublings]["misses"] // 96)
                                 for index in ("bits", "prime", "masks")
                                 for doublings in range(14)])

    def test_the_cards_masks_equal_the_tool(self):
        self.open(stride=2 ** 26, loads=512)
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
        self.open(view="strides")
        for lab in range(1, 6):
            for question in json.loads(tool("lab", "--json", str(lab)))["questions"]:
                self.assertEqual(self.element(f"lab{lab}-{question['key']}",
                                              "labels[0].textContent"),
                                 f"{question['key']}: {question['prompt']}")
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

    def test_fields_take_numbers_as_the_page_prints_them(self):
        self.open(stride=4096, masks="0x1080,0x2100,0x200")
        expected = self.figures("masks")
        self.open(stride="4K", masks="b7 ^ b12, b8 ^ b13, 512", loads="0x40", base="0 KiB")
        self.assertEqual((self.text("problem"), self.figures("masks")), ("", expected))
        self.open(view="mystery")
        self.submit("load", "b6 ^ b12 4K 0..8 KiB+4K")
        self.assertEqual(self.browser.evaluate(
            "[...document.querySelectorAll('.latencies code')].map(code => code.textContent)"),
            ["0x1040", "0x1000", "0x0", "0x1000", "0x2000"])

    def test_a_journey_passes_the_places_of_its_address_cold_and_then_warm(self):
        place = json.loads(tool("where", "--json", "0x12345680"))
        self.open(view="journey", **{"from": "0x12345684"}, sm=127)
        trips = self.browser.evaluate("""[...document.querySelectorAll('.moments')].map(
            list => [...list.children].map(item => [parseFloat(item.textContent),
                item.querySelector('i').textContent, item.textContent]))""")
        cold, warm, other = ([*dict.fromkeys(part for _, part, _ in trip)] for trip in trips)
        self.assertEqual(cold, ["Warp", "Coalescer", "L1", "TLB", "Crossbar", "L2", "Controller",
                                "DRAM"])
        self.assertEqual((warm, other), (cold[:3], cold[:6]))
        for trip, (times, _, _) in enumerate(zip(*trip) for trip in trips):
            self.assertEqual(list(times), sorted(times))
            self.assertEqual(f"{times[-1]:.1f} ns", self.text(f"trip-{trip}"))
        self.assertTrue(trips[1][-1][0] < trips[2][-1][0] < trips[0][-1][0])
        self.assertIn("Set {l2_set} of slice {slice} misses".format(**place), self.text("trips"))
        self.assertIn("Bank {bank} opens row {row}".format(**place), self.text("trips"))
        self.browser.click("#play")
        self.browser.wait_for("document.getElementById('moment').value > 0")
        self.browser.click("#earlier")
        self.assertEqual(self.text("play"), "Play")

    def test_a_student_gets_the_tools_questions_and_saves_a_file(self):
        self.open(STUDENT_PAGE, view="strides")
        self.enter("student", "Ada42")
        for question in json.loads(tool("lab", "--json", "2", "--student", "ada42"))["questions"]:
            self.assertIn(question["prompt"], self.text("questions-2"))
        self.submit("lab2-walk_a", "32 101 0 0")
        self.assertIn("✓", self.text("lab2-walk_a-verdict"))
        self.browser.click("#lab3-strides-edit")
        self.assertEqual(self.value("masks"), "0x200,0x800,0x100,0x1000,0x400")
        self.browser.evaluate("HTMLAnchorElement.prototype.click = function () {"
                              "window.saved = [this.download, this.href]; }; 0")
        self.browser.click("#save-2")
        name, address = self.browser.evaluate("saved")
        self.assertEqual(name, "lab2.txt")
        self.assertRegex(unquote(address),
                         r"(?s),adamem-answers 2\nstudent = ada42\n.*\nwalk_a = 32 101 0 0\n")
        self.enter("student", "grace7")
        self.assertEqual((self.value("lab2-walk_a"), self.text("lab2-walk_a-verdict")), ("", ""))
        self.assertIsNone(self.browser.evaluate("document.getElementById('solve')"))


class Programs(Page):
    def start_endless_program(self):
        self.enter("program", ENDLESS_PROGRAM)
        self.browser.click("#run")
        self.await_text("program-output")

    def test_programs_are_judged(self):
        self.open(view="mystery", program="return [0];")
        self.assertEqual(self.text("program-verdict"), "", "a link must not run its program")
        for program, verdict in (
                ("return [0];", "has 4 addresses"), ("1;", "must return an array"),
                ("\n\nthrow new Error('oops');", "line 3: oops"), ("\n(]", "line 2: SyntaxError"),
                ("function f() {\n  nothing();\n}\nf();", "line 2: ReferenceError"),
                ("if (1) {\n", "line 2: SyntaxError"),
                ("\nload(64);", "line 2: TypeError: load() takes an array"),
                ("load([0.5]);", "item 0 is the number 0.5"),
                ("for (;;) load(Array(999).fill(0));", "more than 20000 loads"),
                (EVICTION_PROGRAM, "✓")):
            self.enter("program", program)
            self.assertEqual(self.text("program-verdict"), "")
            self.browser.click("#run")
            self.assertIn(verdict, self.await_text("program-verdict"))
        self.assertEqual(self.text("program-output"), "<b> 4\n")

    def test_an_abandoned_run_is_never_heard_of_again(self):
        self.open(view="mystery")
        self.browser.evaluate(FAKE_TIME_LIMIT)
        self.start_endless_program()
        self.browser.click("#run")
        self.assertEqual(self.browser.evaluate("workers.size"), 1)
        self.enter("program", EVICTION_PROGRAM)
        self.browser.click("#run")
        self.assertIn("✓", self.await_text("program-verdict"))
        self.browser.evaluate("expire()")
        self.assertIn("✓", self.text("program-verdict"))
        for button in ("#stop", "#new-cache", "#reset"):
            self.start_endless_program()
            self.browser.click(button)
            self.assertEqual(self.browser.evaluate("expire(), workers.size"), 0)
            self.assertEqual(self.text("program-verdict"), "")
            self.assertIn("Stopped", self.text("program-status"))

    def test_output_outlasts_the_time_limit(self):
        self.open(view="mystery")
        self.browser.evaluate(FAKE_TIME_LIMIT)
        self.start_endless_program()
        self.assertEqual(self.browser.evaluate("expire(), workers.size"), 0)
        self.assertIn("stopped after 10 seconds", self.text("program-verdict"))
        self.assertEqual(self.text("program-output"), "started\n")


class Work(Page):
    def test_an_edit_clears_a_tick_and_a_reload_keeps_the_work(self):
        self.open(view="warp")
        self.submit("lab1-wide", "16 5")
        self.submit("lab1-field", "12 3")
        self.browser.press("3")
        self.assertEqual(self.text("lab1-field-verdict"), "")
        self.browser.click("#show-mystery")
        self.submit("load", "target 64")
        self.enter("program", "return [1];")
        self.enter("answer", "1 2")
        self.open()
        self.assertEqual([self.value("program"), self.value("answer"), self.text("mystery-loads")],
                         ["return [1];", "1 2", "2"])
        self.browser.click("#show-warp")
        self.assertEqual(self.value("lab1-field"), "12 33")
        self.assertIn("✓", self.text("lab1-wide-verdict"))

    def test_reset_acts_on_one_view_and_can_be_undone(self):
        self.open(stride=512)
        self.enter("lab2-pitch", "4128")
        self.browser.click("#show-mystery")
        self.submit("seed", "9")
        self.submit("load", "target")
        self.enter("program", "return [1];")
        self.browser.click("#reset")
        self.assertEqual([self.value("seed"), self.text("mystery-loads")], ["1", "0"])
        self.assertIn("evicts", self.value("program"))
        self.browser.click("#undo")
        self.assertEqual([self.value("seed"), self.text("mystery-loads"), self.value("program")],
                         ["9", "1", "return [1];"])
        self.browser.click("#show-strides")
        self.assertEqual(self.value("stride"), "512")
        self.browser.click("#reset")
        self.assertEqual([self.value("stride"), self.value("lab2-pitch")], ["2048", "4128"])

    def test_each_seed_keeps_its_log_and_a_link_can_be_undone(self):
        self.open(view="mystery")
        self.submit("load", "target 64")
        self.enter("seed", "12")
        self.assertEqual(self.text("mystery-loads"), "2")
        self.browser.press("Enter")
        self.assertEqual(self.text("mystery-loads"), "0")
        self.submit("seed", "1")
        self.assertEqual(self.text("mystery-loads"), "2")
        self.enter("program", "mine")
        self.open(view="mystery", program="theirs")
        self.assertEqual(self.value("program"), "theirs")
        self.browser.click("#undo")
        self.assertEqual(self.value("program"), "mine")

    def test_a_full_store_is_announced_and_the_page_goes_on(self):
        self.open(view="warp")
        self.assertTrue(self.element("unsaved", "hidden"))
        self.browser.evaluate("Storage.prototype.setItem = () => { throw new Error('full'); }; 0")
        self.submit("lab1-wide", "16 5")
        self.assertIn("✓", self.text("lab1-wide-verdict"))
        self.assertFalse(self.element("unsaved", "hidden"))

    def test_the_hash_buttons_change_only_the_masks(self):
        self.open(loads=40, ways=2)
        for button in ("#use-card", "#use-bits", "#use-xor"):
            before = self.value("masks")
            self.browser.click(button)
            self.assertNotEqual(self.value("masks"), before)
            self.assertEqual([self.value("loads"), self.value("ways")], ["40", "2"])

    def test_back_returns_and_a_link_opens_the_same_working(self):
        self.open(view="warp", step=12)
        self.browser.click("#show-where")
        self.browser.click("#working-0-name")
        self.browser.click("#working-3-name")
        link = self.browser.wait_for("location.hash.includes('dram') && location.hash")
        self.browser.evaluate("history.back()")
        self.browser.wait_for("!document.getElementById('warp').hidden")
        self.assertEqual(self.value("step"), "12")
        self.browser.evaluate("localStorage.clear()")
        self.browser.load(PAGE, link)
        self.assertEqual(self.browser.wait_for(
            "[...document.querySelectorAll('details[open] > div')].map(div => div.id).join()"),
            "working-3")

    def test_bad_state_gets_a_message_and_stays_text(self):
        markup = '<img src="x">\\'
        self.open()
        for state, message in (({"stride": "0"}, "stride"), ({"masks": ""}, "masks"),
                               ({"masks": markup}, "<img"), ({"loads": "1e9"}, "loads"),
                               ({"view": "where", "address": "0x1" + "0" * 16}, "address"),
                               ({"view": "warp", "bytes": "17"}, "bytes"),
                               ({"view": "journey", "sm": "128"}, "0 to 127"),
                               ({"view": "mystery", "seed": "-1"}, "seed"),
                               ({"view": "mystery", "log": markup}, "<img"),
                               ({"view": "mystery", "log": "0..9+0"}, "range")):
            self.browser.evaluate(f"location.hash = '{urlencode(state)}'")
            self.assertIn(message, self.await_text("problem"))
            self.assertEqual(self.browser.evaluate("document.images.length"), 0)
            self.browser.click("#reset")
            self.assertEqual(self.text("problem"), "")


class Looks(Page):
    def test_a_screenshot_shows_the_heat_without_colour(self):
        self.open(masks="0x1000,0x2000,0x4000,0x8000,0x10000", stride=4096, loads=128)
        picture = base64.b64encode(self.browser.screenshot()).decode()
        empty, full, overfull = self.browser.evaluate(f"({GREY_RANGES})('{picture}')")
        self.assertGreater(empty[0] - full[1], 120)
        self.assertLess(empty[1] - empty[0], 10)
        self.assertGreater(overfull[1] - overfull[0], 50, "hatching")

    def test_every_view_fits_a_phone_and_explains_itself(self):
        self.addCleanup(self.browser.resize, 1280, 800)
        self.browser.resize(390, 800)
        self.open(view="warp")
        for view in VIEWS:
            self.browser.click(f"#show-{view}")
            self.assertIn("This view", self.element(view, "firstElementChild.textContent"))
            self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 390)
            self.assertTrue(self.browser.evaluate("""[...document.querySelectorAll(
                '.slider > input')].every(slider => Math.abs(slider.offsetTop
                    - slider.previousElementSibling.offsetTop) < 10)"""), "sliders by their labels")
        self.assertEqual(self.browser.evaluate("""[...document.querySelectorAll(
            'input, textarea')].filter(e => !e.labels.length && !e.ariaLabel).length"""), 0)
        self.browser.click("#show-strides")
        self.assertEqual(self.browser.evaluate("""[...document.querySelectorAll(
            '#mask-grid th[scope=row], #mask-grid [aria-pressed=true]')].map(cell => {
                scrollBy(0, cell.getBoundingClientRect().y - 400);
                const box = cell.getBoundingClientRect();
                return document.elementFromPoint(box.x + box.width / 2, box.y + 5) === cell;
            })"""), [True] * 16, "the row labels and the bits in use are in sight")


if __name__ == "__main__":
    if not FIND():
        print(f"skipped: {NAME} is not installed")
        sys.exit(77)
    unittest.main(argv=sys.argv[:1] + sys.argv[5:])
