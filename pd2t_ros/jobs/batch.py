"""Tracks many recordings, in local processes or on a Dask cluster."""

import multiprocessing
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from pathlib import Path

from pd2t_ros.errors import InputError
from pd2t_ros.jobs.job import Job, Outputs
from pd2t_ros.jobs.track import run_job
from pd2t_ros.models.folder import find_folder, is_bundled
from pd2t_ros.sources.recordings import recordings_under

_SUFFIXES = {"csv": ".csv", "pts": ".pts", "coco": ".json", "video": ".mp4", "bag": ".faces"}
_LOST = "its worker died each time that it was tried"
Outcome = tuple[Job, str]  # and what went wrong, if anything


def plan_jobs(template: Job, out: Path, formats: Sequence[str]) -> list[Job]:
    """One job for each recording under the template's input; results keep the folders' layout."""
    root, out, settings = template.input.absolute(), out.absolute(), template.settings
    if not root.is_dir():
        raise InputError(
            f"--out is for a folder of recordings, and {template.input} is not a folder"
        )
    if root.resolve().is_relative_to(out.resolve()):
        raise InputError(f"--out {out} holds the recordings; choose a folder of its own")
    if unknown := set(formats) - _SUFFIXES.keys():
        raise InputError(f"--formats has {min(unknown)}; use {', '.join(_SUFFIXES)}")
    if not (recordings := recordings_under(root, out)):
        raise InputError(f"{template.input} holds no video, bag or folder of frames")
    if not is_bundled(settings.model):  # a worker has another working directory
        settings = replace(settings, model=str(find_folder(settings.model).absolute()))
    names = [_name(path, root) for path in recordings]
    uses, jobs = Counter(names), []
    for path, name in zip(recordings, names, strict=True):
        stem = out / (name if uses[name] == 1 else path.relative_to(root))
        paths = {kind: Path(f"{stem}{_SUFFIXES[kind]}") for kind in formats}
        outputs = Outputs(**paths, ros4hri=template.outputs.ros4hri, show=False)
        init = template.init and template.init.absolute() / f"{stem.relative_to(out)}.csv"
        calibration = template.calibration and template.calibration.absolute()
        jobs.append(Job(path, settings, outputs, template.part, init, calibration))
    return jobs


def attempt(job: Job) -> str:
    try:
        run_job(job)
    except InputError as error:
        return str(error)
    except Exception as error:  # one recording must not stop the others
        return f"{job.input}: {error!r}"
    return ""


def run_locally(jobs: Sequence[Job], workers: int) -> Iterator[Outcome]:
    """Each job has a process of its own, so that a crash costs only that job."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])

    def isolated(job: Job) -> Outcome:
        for _ in range(2):
            with ProcessPoolExecutor(1, context) as process:
                try:
                    return job, process.submit(attempt, job).result()
                except BrokenProcessPool:
                    continue
        return job, f"{job.input}: {_LOST}"

    threads = ThreadPoolExecutor(workers)
    try:
        yield from (
            future.result()
            for future in as_completed([threads.submit(isolated, job) for job in jobs])
        )
    finally:
        threads.shutdown(cancel_futures=True)


def run_on_cluster(jobs: Sequence[Job], scheduler: str) -> Iterator[Outcome]:
    """The workers must see the same files under the same paths."""
    try:
        from distributed import Client, KilledWorker
        from distributed import as_completed as completed
    except ImportError as error:
        raise InputError("--scheduler needs Dask: install the cluster extra") from error
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach the scheduler {scheduler}: {error}") from error
    with client:
        futures = {client.submit(attempt, job, pure=False): job for job in jobs}
        for future in completed(futures):
            try:
                yield futures[future], future.result()
            except KilledWorker:
                yield futures[future], f"{futures[future].input}: {_LOST}"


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
