"""The ctypes module of the examples, on the shared library of this build."""

import sys
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parents[2] / "examples" / "hosts"))
sys.path.insert(1, str(Path(__file__).parents[1] / "hosts"))
from python_calls import Module  # noqa: E402, F401

if __name__ == "__main__":
    unittest.main()
