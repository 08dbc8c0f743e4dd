"""The folders of lib and tools include each other in one direction only."""

import graphlib
import os
import re
import unittest
from pathlib import Path

SOURCE = Path(os.environ["ADAMEM_SOURCE"])


def dependencies(root):
    """For each folder, the other folders whose headers it includes."""
    found = {}
    for path in [*root.glob("lib/**/*.[ch]"), *root.glob("tools/**/*.[ch]")]:
        # As the compiler searches: beside the file, in the folders above it, then the shared ones.
        search = [*(folder for folder in path.parents if root in folder.parents),
                  root / "lib", root / "tools/common"]
        for name in re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE):
            header = next((f / name for f in search if (f / name).is_file()), path).resolve()
            user, used = (file.parent.relative_to(root).parts for file in (path, header))
            # The edge joins the two folders at the level where their paths part. A folder and
            # those inside it are one part, and may include each other.
            depth = len(os.path.commonprefix([user, used])) + 1
            if depth <= min(len(user), len(used)):
                found.setdefault("/".join(user[:depth]), set()).add("/".join(used[:depth]))
    return found


class Layers(unittest.TestCase):
    def test_no_folders_include_each_other_in_a_circle(self):
        found = dependencies(SOURCE.resolve())
        self.assertIn("lib/support", found["lib/cache"])
        graphlib.TopologicalSorter(found).prepare()


if __name__ == "__main__":
    unittest.main()
