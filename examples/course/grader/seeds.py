"""Where the seeds of mystery caches come from."""

import hmac
import json
import os
import secrets
import unicodedata
from pathlib import Path
from typing import Callable

from .files import CourseError, decode

MIN_SECRET_LENGTH = 16

# From the lab, the trial's number and a digest of the program, to a seed.
Seeds = Callable[[int, int, str], int]


def create_secret(path: Path) -> None:
    """Never replaces one, as that would change every cache of a running course."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    with open(descriptor, "w", encoding="ascii") as file:
        file.write(secrets.token_hex(32) + "\n")


def read_secret(path: Path) -> bytes:
    secret = decode(path.read_bytes()).strip()
    if len(secret) < MIN_SECRET_LENGTH:
        raise CourseError(f"{path}: a secret needs at least {MIN_SECRET_LENGTH} characters; "
                          "'course.py secret FILE' makes one")
    return secret.encode("utf-8")


def derive(secret: bytes, purpose: str, student: str, *details: object) -> int:
    """HMAC-SHA-256, so that no seed tells anything about the secret or about another seed."""
    student = unicodedata.normalize("NFC", student.strip().casefold())
    message = json.dumps(["adamem-course", 1, purpose, student, *details])
    return int.from_bytes(hmac.digest(secret, message.encode("ascii"), "sha256")[:8], "big")


def personal(secret: bytes, student: str) -> int:
    return derive(secret, "practice", student)


def practice(first: int) -> Seeds:
    return lambda lab, trial, digest: (first + trial) % (1 << 64)


def graded(secret: bytes, student: str) -> Seeds:
    """Any edit of a program changes its caches, so feedback cannot be pasted back as an answer."""
    return lambda lab, trial, digest: derive(secret, "grade", student, lab, trial, digest)
