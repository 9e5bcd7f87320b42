"""Writes files so that a failure leaves what was there before."""

import hashlib
import os
import secrets
from collections.abc import Sequence
from pathlib import Path

from pd2t_ros.errors import InputError


def write_atomically(path: Path, content: bytes, private: bool = False) -> None:
    draft = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(
            draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if private else 0o666
        )
        try:
            with open(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(descriptor)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def file_digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(2**20):
            digest.update(block)
    return digest.hexdigest()


def write_noted(path: Path, content: bytes, digests: dict[Path, str]) -> None:
    path.write_bytes(content)
    digests[path] = hashlib.sha256(content).hexdigest()


def check_apart(inputs: Sequence[Path], outputs: Sequence[Path]) -> None:
    """No output may be an input, hold one, replace a file in one, or be another output."""
    for index, output in enumerate(outputs):
        if any(output.resolve() == other.resolve() for other in outputs[:index]):
            raise InputError(f"{output} is named for two outputs")
        for source in inputs:
            if not (output.exists() and source.exists()):
                continue
            holds = output.resolve() in source.resolve().parents
            read = output.is_dir() or output.suffix.lower() not in (
                ".csv",
                ".json",
                ".html",
                ".mp4",
            )
            if (
                output.samefile(source)
                or holds
                or (read and source.resolve() in output.resolve().parents)
            ):
                raise InputError(f"writing {output} would overwrite the input {source}")
