"""The manual shows what the tool really prints."""

import unittest

import samples
from support import TOOL


class Samples(unittest.TestCase):
    maxDiff = None

    def test_sample_output_is_current(self):
        for file in samples.PAGES:
            page = file.read_text()
            self.assertEqual(page, samples.updated(TOOL, page), "run tests/run/samples.py")


if __name__ == "__main__":
    unittest.main()
