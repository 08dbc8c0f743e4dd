"""The HTML report, in a real browser."""

import sys
import unittest

from support import EXIT, LOAD, SOURCE, TRANSPOSE, ToolTest, trace

sys.path.insert(0, str(SOURCE / "tests/browser"))
from browser import Browser, find_chromium  # noqa: E402

SKIPPED = 77


class Page(ToolTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def show(self, *arguments, **options):
        report = self.report("--html", "r.html", *arguments, **options)
        self.browser.load(self.folder / "r.html")
        self.assertEqual((self.browser.errors, self.browser.requests), ([], []))
        self.assertNotRegex(self.read("r.html"), r"(?i)\b(nan|inf)\b")
        return report["total"]

    def each(self, selector, expression):
        return self.browser.evaluate(
            f"[...document.querySelectorAll('{selector}')].map(e => {expression})")

    def counts(self, chart):
        return self.each(f"#{chart} [data-count]", "Number(e.dataset.count)")

    def table(self, name):
        return self.each(f"#{name} tr", "[...e.cells].map(cell => cell.textContent)")[1:]

    def boxes(self):
        return self.each("#path .box b", "e.textContent")

    def test_one_load_is_all_of_the_histogram(self):
        self.show(self.write("k.traceg", trace([LOAD, EXIT])))
        shares = self.each("#latency text.end", "e.textContent")
        self.assertEqual((shares[-1], self.counts("latency")), ("100", [1]))

    def test_numbers_equal_the_json(self):
        total = self.show("--per", "slice,bank", self.write("t.kernel", TRANSPOSE))
        counters, slices = total["counters"], total["per"]["slice"]
        shown = {row[0]: float(row[1].replace(",", "")) for row in self.table("counters")}
        self.assertEqual(shown,
                         {**counters, "time_ns": total["time_ns"], "cycles": total["cycles"]})
        self.assertEqual(self.counts("slices"), [
            sum(pair) for pair in zip(slices["l2.read_requests"], slices["l2.write_requests"])])
        self.assertEqual(self.counts("banks"), total["per"]["bank"]["dram.bank_requests"])
        self.assertEqual(sum(self.counts("l1-sets")), counters["l1.line_requests"])
        self.assertEqual(sum(self.counts("latency")), counters["l1.load_requests"])
        self.assertEqual(self.each("#bandwidth polyline", "Number(e.dataset.bytes)"),
                         [total["levels"][level]["bytes"] for level in ("l1", "l2", "dram")])
        self.assertIn(f"{100 * total['levels']['dram']['peak_share']:.1f} % of peak",
                      self.each("#path span", "e.textContent"))
        self.assertIn(["line 8", "load tile", "32-way conflict"],
                      [[row[0], row[2], row[-1]] for row in self.table("sites")])

    def test_names_stay_text(self):
        name = "k<int>(a&amp;b)</title></td><img src=x.png><script>document.title='\"'</script>"
        path = self.write("k.traceg", trace([LOAD, EXIT], name=name))
        self.show("--array", f"{name}=0x7f0000000000:128", "--follow", "1", path)
        self.assertEqual(self.browser.evaluate("document.title"), name)
        self.assertEqual((self.each("h1", "e.textContent"), self.table("arrays")[0][0]),
                         ([name], name))
        self.show(path, self.write("other.traceg", trace([EXIT])))
        self.assertEqual(self.table("kernels")[0][0], name)
        self.assertEqual(self.each("img, script", "e.tagName"), [])

    def test_a_kernel_without_accesses_has_a_page(self):
        self.show(self.write("k.traceg", trace([EXIT])))
        self.assertEqual((self.each("svg", "e.id"), self.boxes()), ([], ["SMs"]))

    def test_large_geometries_share_cells(self):
        total = self.show("--set", "l1.sets=4096", self.write("t.kernel", TRANSPOSE))
        counts = self.counts("l1-sets")
        self.assertEqual((len(counts), sum(counts)), (1024, total["counters"]["l1.line_requests"]))

    def test_details_open_by_keyboard(self):
        self.show(self.write("t.kernel", TRANSPOSE))
        self.browser.press("Tab")
        self.browser.press("Enter")
        self.assertEqual(self.each("details", "e.open")[:2], [True, False])

    def test_the_path_has_what_the_input_uses(self):
        self.show(self.write("t.kernel", TRANSPOSE))
        self.assertEqual(self.boxes(), ["SMs", "L1", "Shared", "Crossbar", "L2", "DRAM"])
        self.show("--entry", "dram", "--access-bytes", 64, self.write("a.txt", "W 0x1000\n"))
        self.assertEqual(self.boxes(), ["The trace", "DRAM"])
        self.assertIn("64 B", self.each("#path .link span", "e.textContent")[0])
        self.assertEqual(self.each("figure > svg", "e.id"), ["bandwidth", "banks"])
        self.assertNotIn("times the mean", self.read("r.html"))

    def test_the_box_of_the_limit_shows_the_load_that_makes_it_so(self):
        total = self.show(self.kernel("""
            float total[1]
            launch k grid(64) block(256) { atomicAdd(&total[0], 1.0) }"""))
        self.assertEqual(self.each(".limit b, .limit em", "e.textContent"), [
            "L2", f"the limit: {100 * total['limit']['busiest_share']:.1f} % at its busiest"])

    def test_launches_are_on_the_timeline_and_ranked(self):
        self.show("-Dpad=3", "--kernels", "1-3", self.kernel("""
            param pad = 0
            float a[1 << 18]
            launch small grid(1) block(32) { a[globalIdx.x] = 0 }
            launch large grid(1024) block(256) { a[globalIdx.x] += 1 }
            launch small grid(1) block(32) { cost(fma, 1000) }"""))
        self.assertEqual([row[:2] for row in self.table("launches")],
                         [["2", "large"], ["3", "small"], ["1", "small"]])
        self.assertEqual(len(self.each("#bandwidth .launch", "e.tagName")), 3)
        self.assertRegex(self.browser.evaluate("document.body.innerText"),
                         r"k\.kernel(.|\n)*pad=3; only kernels 1-3")

    def test_the_real_cache_is_a_point_over_the_miss_curve(self):
        path = self.write("a.txt", "".join(f"R {i % 8 << 15:#x}\n" for i in range(80)))
        total = self.show("--reuse", "--in-flight", 1, "--set", "l1.hash=bits", path)
        self.assertEqual(total["reuse"]["l1"]["conflict"], 72)
        self.assertEqual(self.each("#l1-curve .point", "e.getAttribute('cy')"), ["0.00%"])

    def show_a_wide_report(self, width):
        self.show("--reuse", self.write("t.kernel", TRANSPOSE), self.write(
            "k.traceg", trace([LOAD, EXIT], name="a_long_kernel_name_" * 8)))
        self.browser.resize(width, 800)
        self.addCleanup(self.browser.resize, 1200, 900)

    def assert_nothing_is_cut_off(self, width):
        self.assertEqual(self.browser.evaluate("document.documentElement.scrollWidth"), width)
        edges = self.each("main > :not(details) :is(td, dd, text)",
                          "e.getBoundingClientRect().right")
        self.assertLessEqual(max(edges), width + 1)

    def test_a_phone_shows_findings_first_and_legible_charts(self):
        self.show_a_wide_report(390)
        self.assert_nothing_is_cut_off(390)
        self.assertLess(self.each(".findings dd", "e.getBoundingClientRect().bottom")[0], 400)
        self.assertGreater(min(self.each("svg text", "e.getBoundingClientRect().height")), 10)

    def test_a4_has_every_column_and_keeps_headings_with_charts(self):
        printable_width = round((210 - 2 * 12) / 25.4 * 96)
        self.show_a_wide_report(printable_width)
        self.browser.send("Emulation.setEmulatedMedia", media="print")
        self.addCleanup(self.browser.send, "Emulation.setEmulatedMedia", media="")
        self.assert_nothing_is_cut_off(printable_width)
        self.assertIn("Problem", self.each("#sites th", "e.checkVisibility() && e.textContent"))
        kept = self.each("figure", "getComputedStyle(e.parentNode).breakInside + "
                                   "e.parentNode.firstChild.tagName")
        self.assertEqual(set(kept), {"avoidH2"})


if __name__ == "__main__":
    if not find_chromium():
        print("Chromium is not installed")
        sys.exit(SKIPPED)
    unittest.main()
