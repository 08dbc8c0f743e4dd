"""What the tests of compiled kernels share."""

import csv
import textwrap

from support import SOURCE, ToolTest

CUDA = SOURCE / "tests/cuda"
SMALL = CUDA / "small.sass"
SINK = 1 << 40


class CompiledTest(ToolTest):
    def revealed(self, array, count, text, *arguments):
        """The first words of an array after `text` has run. Each becomes a store's address."""
        path = self.kernel(textwrap.dedent(text) + textwrap.dedent(f"""
            char sink[1 << 32] at({SINK})
            """) + "".join(
            f'launch reveal(&{array}[{i}], sink) grid(1) block(1) from "{SMALL}"\n'
            for i in range(count)))
        self.last_report = self.report(path, "--set", "pages.placement=modulo", "--log",
                                       "requests=requests.csv", *arguments)
        with open(self.folder / "requests.csv", newline="") as log:
            addresses = [int(row["address"], 16) for row in csv.DictReader(log)
                         if row["op"] == "store"]
        return [address - SINK for address in addresses[-count:]]
