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

    def test_one_load_is_all_of_the_histogram(self):
        self.show(self.write("k.traceg", trace([LOAD, EXIT])))
        shares = [text for text in self.each("#latency text", "e.textContent") if "%" in text]
        self.assertEqual((shares[-1], self.counts("latency")), ("100 %", [1]))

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
                      self.each("#path text", "e.textContent"))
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
        self.assertEqual(self.each("svg", "e.id"), ["path"])

    def test_large_geometries_share_cells(self):
        total = self.show("--set", "l1.sets=4096", self.write("t.kernel", TRANSPOSE))
        counts = self.counts("l1-sets")
        self.assertEqual((len(counts), sum(counts)), (1024, total["counters"]["l1.line_requests"]))

    def test_fits_a_narrow_window_and_opens_by_keyboard(self):
        self.show(self.write("t.kernel", TRANSPOSE))
        self.browser.press("Tab")
        self.browser.press("Enter")
        self.assertEqual(self.each("details", "e.open"), [True, False])
        self.browser.resize(400, 800)
        self.addCleanup(self.browser.resize, 1200, 900)
        self.assertEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 400)


if __name__ == "__main__":
    if not find_chromium():
        print("Chromium is not installed")
        sys.exit(SKIPPED)
    unittest.main()
