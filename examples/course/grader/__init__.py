"""The parts of course.py. Every cache, hash and verdict comes from adamem_hash."""
