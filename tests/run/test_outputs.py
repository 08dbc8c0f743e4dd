"""Comparisons, and the files that no output may replace."""

import os
import unittest

from support import EXIT, LOAD, TRANSPOSE, VECTOR_ADD, ToolTest, trace


class Compare(ToolTest):
    def test_each_input_runs_alone_from_cold_caches(self):
        inputs = [self.write("a.kernel", VECTOR_ADD), self.write("b.kernel", VECTOR_ADD),
                  self.write("c.kernel", TRANSPOSE)]
        runs = self.report("--compare", *inputs)["runs"]
        self.assertEqual(runs, [self.report(path) for path in inputs])

    def test_the_text_shows_the_differences(self):
        padded = self.write("b.kernel", TRANSPOSE.replace("pad = 0", "pad = 1"))
        text = self.run_tool("--compare", self.write("a.kernel", TRANSPOSE), padded).stdout
        self.assertRegex(text, r"\nFigure +A +B +B against A\nTime .* us +-\d+\.\d %\n")
        self.assertRegex(text, r"\nBank conflicts +3,968 +0 +-100.0 %\n")


class Guard(ToolTest):
    def assert_kept(self, name, cause, *arguments):
        before = (self.folder / name).read_bytes()
        self.assert_refused(f"would overwrite.*{cause}", *arguments, status=2)
        self.assertEqual((self.folder / name).read_bytes(), before)

    def test_files_that_the_run_reads_by_any_route(self):
        listed = self.write("t/kernel-1.traceg", trace([LOAD, EXIT]))
        self.write("t/kernelslist.g", "kernel-1.traceg\n")
        os.symlink(listed, self.folder / "link")
        os.link(self.folder / listed, self.folder / "twin")
        base = self.write("base", "extend: rtx4090\n")
        config = self.write("mine.yaml", "extend: base\n")
        for option, prefix in (("-o", ""), ("--html", ""), ("--log", "requests=")):
            for name in (listed, "link", "twin", "t/kernelslist.g", base):
                with self.subTest(option=option, name=name):
                    self.assert_kept(name, "", "--config", config, option, prefix + name, "t")
        self.assert_kept(listed, "", "--sweep", "l1.ways=2,4", "-o", listed, "t")

    def test_files_that_are_plainly_somebodys_work(self):
        kernel = self.write("b.kernel", VECTOR_ADD)
        for name, text, kind in (("a.kernel", "a mistake", "a kernel description"),
                                 ("draft", VECTOR_ADD, "a kernel description"),
                                 ("list.txt", "R 0x1000\n", "a trace"),
                                 ("card", "l1:\n  ways: 8\n", "a configuration")):
            self.assert_kept(self.write(name, text), kind, "--html", name, kernel)

    def test_its_own_outputs_are_replaced(self):
        kernel = self.write("b.kernel", VECTOR_ADD)
        for count in (1024, 2048):
            self.run_tool(f"-Dn={count}", "-o", "r.json", "--html", "r.html", "--log",
                          "requests=r.csv", "--log", "dram-commands=d.csv.gz", kernel)
            self.assertEqual(self.read("r.csv").count("\n"), 1 + 3 * count // 32)

    def test_two_outputs_need_two_files(self):
        self.assert_refused("two outputs", "-o", "r", "--html", "./r",
                            self.write("b.kernel", VECTOR_ADD), status=2)


if __name__ == "__main__":
    unittest.main()
