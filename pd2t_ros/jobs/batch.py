"""Tracks many recordings, in local processes or on a Dask cluster."""

import multiprocessing
import secrets
import time
from collections import Counter, deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from pd2t_ros.errors import InputError
from pd2t_ros.jobs.discovery import Discovery
from pd2t_ros.jobs.job import Job
from pd2t_ros.jobs.output import read_record
from pd2t_ros.jobs.track import Progress, run_job
from pd2t_ros.models.folder import find_folder, is_bundled
from pd2t_ros.signals import interrupt_on_signals, uninterrupted

_SUFFIXES = {"csv": ".csv", "pts": ".pts", "coco": ".json", "video": ".mp4", "bag": ".faces"}
_LOST = "its worker died each time that it was tried"
_TRIES = 2
_ASK_EVERY = 0.5  # seconds between a cluster worker's looks at whether to stop
Outcomes = Generator[tuple[Job, str], None, None]  # each job, and what went wrong, if anything


def plan_jobs(template: Job, out: Path, formats: Sequence[str]) -> tuple[list[Job], Discovery]:
    """One job for each recording under the template's input; results keep the folders' layout."""
    if isinstance(template.input, str):
        raise InputError("--out is for a folder of recordings, not a stream")
    root, out, settings = template.input.absolute(), out.absolute(), template.settings
    if not root.is_dir():
        raise InputError(
            f"--out is for a folder of recordings, and {template.input} is not a folder"
        )
    if root.resolve().is_relative_to(out.resolve()):
        raise InputError(f"--out {out} holds the recordings; choose a folder of its own")
    if unknown := set(formats) - _SUFFIXES.keys():
        raise InputError(f"--formats has {min(unknown)}; use {', '.join(_SUFFIXES)}")
    found = Discovery(root, out)
    if not (found.recordings or found.failures):
        example = "; {} is skipped: {}".format(*found.skipped[0]) if found.skipped else ""
        raise InputError(f"{template.input} holds no video, bag or folder of frames{example}")
    if not is_bundled(settings.model):  # a worker has another working directory
        settings = replace(settings, model=str(find_folder(settings.model).absolute()))
    if settings.embedder:
        settings = replace(settings, embedder=str(Path(settings.embedder).expanduser().absolute()))
    jobs = []
    for path, name in _names(found.recordings, root).items():
        paths: dict[str, Any] = {kind: out / f"{name}{_SUFFIXES[kind]}" for kind in formats}
        job = replace(
            template,
            input=path,
            settings=settings,
            outputs=replace(template.outputs, **paths),
            init=template.init and template.init.absolute() / f"{name}.csv",
            calibration=template.calibration and template.calibration.absolute(),
        )
        jobs.append(job)
    return jobs, found


def attempt(job: Job, progress: Progress = lambda done, total: None) -> str:
    try:
        _check_unshared(job)
        run_job(job, progress)
    except InputError as error:
        return str(error)
    except Exception as error:  # one recording must not stop the others
        return f"{job.input}: {error!r}"
    return ""


def _check_unshared(job: Job) -> None:
    for path in () if job.outputs.overwrite else job.outputs.paths:
        other = Path(read_record(path).get("input", {}).get("path", job.input))
        if path.exists() and other.exists() and not other.samefile(job.input):
            raise InputError(
                f"{path} is the result of {other}, not of {job.input}; choose another --out, or "
                "add --overwrite"
            )


def run_locally(jobs: Sequence[Job], workers: int) -> Outcomes:
    """Each job has a process of its own, so that a crash costs only that job."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    waiting = deque((job, 1) for job in jobs)
    running: dict[Any, tuple[Any, Job, int]] = {}  # by the pipe that its answer comes through
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                job, tries = waiting.popleft()
                answer, sender = context.Pipe(duplex=False)
                process = context.Process(target=_work, args=(job, sender))
                with uninterrupted(), sender:
                    process.start()
                    running[answer] = process, job, tries
            for ready in wait(list(running)):
                process, job, tries = running.pop(ready)
                trouble = _answer(ready)
                process.join()
                if trouble is None and tries < _TRIES:
                    waiting.appendleft((job, tries + 1))
                else:
                    yield job, f"{job.input}: {_LOST}" if trouble is None else trouble
    finally:
        for process, *_ in running.values():
            process.terminate()
        for ready in running:  # each pipe ends once its job's outputs are closed
            _answer(ready)


def _work(job: Job, sender: Connection) -> None:
    with suppress(KeyboardInterrupt, BrokenPipeError):
        interrupt_on_signals()
        sender.send(attempt(job))


def _answer(pipe: Any) -> str | None:
    with pipe, suppress(EOFError):
        return str(pipe.recv())
    return None


def _attempt_until(job: Job, event: str) -> str:
    """Dask cannot end a task that runs, so the task looks for an event."""
    from distributed import Event

    stop, asked = Event(event), 0.0

    def progress(done: int, total: int | None) -> None:
        nonlocal asked
        if time.monotonic() - asked > _ASK_EVERY:
            asked = time.monotonic()
            if stop.is_set():
                raise InputError(f"{job.input}: the batch was interrupted")

    return attempt(job, progress)


def run_on_cluster(jobs: Sequence[Job], scheduler: str) -> Outcomes:
    """The workers must see the same files under the same paths."""
    try:
        from distributed import Client, Event, KilledWorker
        from distributed import as_completed as completed
    except ImportError as error:
        raise InputError("--scheduler needs Dask: install the cluster extra") from error
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach the scheduler {scheduler}: {error}") from error
    with client:
        event = f"pd2t-stop-{secrets.token_hex(8)}"
        futures = {client.submit(_attempt_until, job, event, pure=False): job for job in jobs}
        try:
            for future in completed(futures):
                try:
                    yield futures[future], future.result()
                except KilledWorker:
                    yield futures[future], f"{futures[future].input}: {_LOST}"
        except (KeyboardInterrupt, GeneratorExit):
            Event(event, client).set()
            raise


def _names(recordings: Sequence[Path], root: Path) -> dict[Path, str]:
    """Short where that is unique, in any letter case; else the whole path under the root."""
    names = {path: _name(path, root).as_posix() for path in recordings}
    while True:
        uses = Counter(name.casefold() for name in names.values())
        longer = {
            path: path.relative_to(root).as_posix() if path != root else f"{root.name}.folder"
            for path, name in names.items()
            if uses[name.casefold()] > 1
        }
        if longer.items() <= names.items():
            return names
        names |= longer


def _name(recording: Path, root: Path) -> Path:
    """300-VW's 114/vid.avi gives 114."""
    place = recording.relative_to(root.parent)
    place = (
        place.parent
        if place.stem in ("vid", "imgs")
        else place.with_suffix("")
        if recording.is_file()
        else place
    )
    return Path(*place.parts[1:] or place.parts)
