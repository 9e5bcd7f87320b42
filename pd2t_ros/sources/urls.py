"""Tells a stream's URL from a path, and keeps its password out of messages."""

import re
from pathlib import Path


def is_url(input: Path | str) -> bool:
    return isinstance(input, str) and bool(re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", input))


def as_input(given: Path | str) -> Path | str:
    """A URL stays text, since Path would join its slashes."""
    return given if is_url(given) else Path(given)


def without_secrets(url: str) -> str:
    """Cameras take a password before the host, or as a value in the path or query."""
    return re.sub(r"=[^&]*", "=***", re.sub(r"(?<=://).*@", "", url, flags=re.DOTALL))
