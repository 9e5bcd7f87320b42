"""Streams' URLs as inputs."""

import re
from pathlib import Path


def as_input(given: str | Path) -> Path | str:
    """A URL stays text, since Path would join its slashes."""
    if isinstance(given, str) and re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", given):
        return given
    return Path(given)


def without_secrets(url: str) -> str:
    """Cameras take a password before the host, or in the query."""
    url = re.sub(r"://.*@", "://", url, flags=re.DOTALL)
    return re.sub(r"(?i)((pass(word|wd)?|pwd|pas)=)[^&]*", r"\1...", url.partition("?")[0])
