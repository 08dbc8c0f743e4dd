"""Makes the students' bundle: the handouts as web pages, the starter files and the playground.

Files are taken by name, so nothing that a lecturer has left in these folders can slip in. The
playground is the build without the solver of mystery caches.
"""

import html
import io
import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path
from typing import Optional

from .files import COURSE, CourseError

ROOT = COURSE.parent.parent
TOP = "cache-labs"
HANDOUTS = ("README", "lab1", "lab2", "lab3", "lab4", "lab5")
STARTERS = ("lab1.txt", "lab2.txt", "lab3.txt", "lab4.py", "lab5.py", "lab5.txt", "mystery.py",
            "practice.py", "warp.kernel")
STUDENT_PAGE_MARK = b'data-edition="student"'
PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
body {{ max-width: 46rem; margin: 1rem auto; padding: 0 1rem; font: 1.05rem / 1.5 system-ui; }}
pre, table {{ display: block; overflow-x: auto; border-collapse: collapse; }}
pre {{ padding: 0.6rem; background: #f1f3f6; }}
th, td {{ padding: 0.2rem 0.6rem; border: 1px solid #aab2bf; text-align: left; }}
</style>
<nav><a href="{top}index.html">Getting started</a> ·
<a href="{top}playground.html">Playground</a></nav>
{body}</html>
"""


def run(command: list[str], text: str = "") -> str:
    result = subprocess.run(command, cwd=ROOT, input=text, stdout=subprocess.PIPE,
                            encoding="utf-8", check=False)
    if result.returncode != 0:
        raise CourseError(f"{command[0]} failed")
    return result.stdout


def as_page(markdown: str, top: str) -> str:
    """`top` leads from the page's place in the bundle to the bundle's top folder."""
    body = run(["cmark-gfm", "--extension", "table"], markdown)
    body = body.replace('href="README.md', f'href="{top}index.html')
    body = re.sub(r'href="(lab\d)\.md', rf'href="{top}handouts/\1.html', body)
    title = html.escape(markdown.partition("\n")[0].lstrip("# "))
    return PAGE.format(title=title, top=top, body=body)


def student_playground(built: Optional[Path]) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        path = built or Path(scratch, "playground.html")
        if not built:
            run([str(ROOT / "tools/scripts/playground"), "--student", str(path)])
        page = path.read_bytes()
    if STUDENT_PAGE_MARK not in page:
        raise CourseError(f"{path}: not the students' playground, which has no solver; "
                          "'tools/scripts/playground --student' builds that")
    return page


def make(playground: Optional[Path]) -> bytes:
    if not shutil.which("cmark-gfm"):
        run(["bash", "-c", "source tools/scripts/common.sh && install_packages cmark-gfm"])
    contents: dict[str, str | bytes] = {}
    for name in HANDOUTS:
        markdown = (COURSE / f"handouts/{name}.md").read_text("utf-8")
        if name == "README":
            contents["index.html"] = as_page(markdown, "")
        else:
            contents[f"handouts/{name}.html"] = as_page(markdown, "../")
    contents["playground.html"] = student_playground(playground)
    contents |= {f"starter/{name}": (COURSE / "starter" / name).read_bytes() for name in STARTERS}
    contents["COPYING"] = (ROOT / "COPYING").read_bytes()
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in contents.items():
            member = zipfile.ZipInfo(f"{TOP}/{name}")  # with a fixed date, older than any answer
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()
