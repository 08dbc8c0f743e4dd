"""The students' bundle and the course's commands: test_bundle.py PAGE STUDENT_PAGE ADAMEM_HASH"""

import base64
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

PAGE, STUDENT_PAGE, TOOL = (Path(path).resolve() for path in sys.argv[1:4])
COURSE = Path(os.environ["ADAMEM_SOURCE"]) / "examples/course"
ENVIRONMENT = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1",
               "PATH": f"{TOOL.parent}:{TOOL.parents[1] / 'run'}:{os.environ['PATH']}"}


def bundle(path, page):
    return subprocess.run([sys.executable, "-B", COURSE / "course.py", "bundle", path,
                           "--playground", page], capture_output=True, text=True)


def library_of(page):
    return base64.b64decode(re.search(r'<script id="wasm"[^>]*>([^<]*)', page.read_text())[1])


class Bundle(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        result = bundle(scratch / "labs.zip", STUDENT_PAGE)
        assert result.returncode == 0, result.stderr
        with zipfile.ZipFile(scratch / "labs.zip") as archive:
            archive.extractall(scratch)
            cls.names = archive.namelist()
        cls.top = scratch / "cache-labs"

    def run_commands(self, page, folder):
        """Each must succeed, but for the starters' trials and those that the page says fail."""
        blocks = re.findall(r"(?s)```sh\n(.*?)```", page.read_text())
        self.assertTrue(blocks, page)
        for command in "".join(blocks).replace("\\\n", "").splitlines():
            with self.subTest(command):
                result = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder,
                                        env=ENVIRONMENT, capture_output=True, text=True)
                fails = "practice.py" in command or command.endswith("# fails")
                self.assertEqual(result.returncode, int(fails), result.stderr)
                self.assertTrue(result.stdout and "Traceback" not in result.stderr)

    def test_it_holds_no_solution(self):
        self.assertEqual([name for name in self.names if re.search("solution|worked", name)], [])
        narration = b"is back in the set of 0x0"
        self.assertIn(narration, library_of(PAGE))
        self.assertNotIn(narration, library_of(self.top / "playground.html"))
        self.assertIn("not the students' playground", bundle(self.top / "x.zip", PAGE).stderr)
        self.assertFalse((self.top / "x.zip").exists())

    def test_every_link_stays_inside_it(self):
        pages = [self.top / "index.html", *self.top.glob("handouts/*")]
        self.assertEqual(len(pages), 6)
        for page in pages:
            for link in re.findall(r'<a href="([^"#]*)', page.read_text()):
                self.assertTrue((page.parent / link).is_file(), (page, link))

    def test_the_handouts_commands_run_in_it(self):
        for page in COURSE.glob("handouts/*.md"):
            self.run_commands(page, self.top / "starter")

    def test_the_lectures_commands_run(self):
        pages = list(COURSE.glob("lectures/*.md"))
        self.assertEqual(len(pages), 6)
        for page in pages:
            self.run_commands(page, COURSE)


if __name__ == "__main__":
    if not shutil.which("cmark-gfm"):
        print("skipped: cmark-gfm is not installed")
        sys.exit(77)
    unittest.main(argv=sys.argv[:1] + sys.argv[4:])
