"""One file of a bag as channels and raw messages. No message definition is parsed here."""

from contextlib import AbstractContextManager
from pathlib import Path

from pd2t_ros.sources.storage.channels import Channel, Storage
from pd2t_ros.sources.storage.mcap import open_mcap
from pd2t_ros.sources.storage.ros1 import open_ros1
from pd2t_ros.sources.storage.sqlite import open_sqlite

__all__ = ["Channel", "Storage", "open_storage"]

_OPENERS = {".mcap": open_mcap, ".db3": open_sqlite}


def open_storage(file: Path) -> AbstractContextManager[Storage]:
    return _OPENERS.get(file.suffix.lower(), open_ros1)(file)
