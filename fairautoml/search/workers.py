"""Run a search's jobs on this machine's cores or on a Dask cluster, with the same results."""

import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

import joblib
import sklearn
from threadpoolctl import threadpool_limits

from fairautoml.base.errors import FairAutoMLError
from fairautoml.mitigation.base import Job
from fairautoml.training.context import Context
from fairautoml.training.families.base import TimeUp

Workers = Callable[[list[Job]], Iterator[Any]]

_LEARNERS = r"(sklearn|scipy|lightgbm|xgboost|shap|fairlearn)\b"  # whose advice is not for users
_settings, _lock = ExitStack(), threading.Lock()
_searches = 0  # under way in this process


@dataclass(frozen=True)
class Unfinished:
    kind: str  # "failed" or "skipped"
    reason: str


def attempt(job: Job, context: Context) -> Any:
    """The job's result, or why there is none."""
    try:
        context.training.check_time()
        # Our own matrices and settings need no checking, which would take longer than a small fit.
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            return job(context)
    except TimeUp:
        return Unfinished("skipped", "the time limit came first")
    except Exception as error:  # a learner's fault, of whatever type, costs that candidate alone
        first_line = str(error).strip().partition("\n")[0]
        return Unfinished("failed", f"{type(error).__name__}: {first_line}")


@contextmanager
def _quiet_and_on_one_thread() -> Iterator[None]:
    """Both settings are the whole process's, so the last search to end restores them."""
    global _searches
    with _lock:
        if not _searches:
            _settings.enter_context(threadpool_limits(1))
            _settings.enter_context(warnings.catch_warnings())
            warnings.filterwarnings("ignore", module=_LEARNERS)
        _searches += 1
    try:
        yield
    finally:
        with _lock:
            _searches -= 1
            if not _searches:
                _settings.close()


@contextmanager
def start_workers(context: Context, jobs: int | None, scheduler: str | None) -> Iterator[Workers]:
    """Yield a function that runs jobs and gives their results in order.

    Jobs are the one level of parallelism, so each runs on one thread. Locally they are threads:
    the learners release the GIL, and a new process would pay for the imports again.
    """
    with _quiet_and_on_one_thread():
        if scheduler is None:
            yield partial(_in_threads, context, jobs)
            return
        with _connect(scheduler) as client:
            _check_workers(client, scheduler)
            (sent,) = client.scatter([context], broadcast=True, hash=False)
            yield partial(_on_cluster, client, sent)


def _in_threads(context: Context, jobs: int | None, batch: list[Job]) -> Iterator[Any]:
    parallel = joblib.Parallel(
        jobs or -1, backend="threading", return_as="generator", batch_size=1, pre_dispatch="all"
    )
    return parallel(joblib.delayed(attempt)(job, context) for job in batch)


def _on_cluster(client: Any, sent_context: Any, batch: list[Job]) -> Iterator[Any]:
    futures = [client.submit(attempt, job, sent_context, pure=False) for job in batch]
    return (each.result() for each in futures)


def _use_one_thread() -> None:
    """On a worker. Sums split over threads round differently, and would change the results."""
    # Only libraries that are loaded can be limited.
    for registry in ("training.families.registry", "mitigation.registry"):
        import_module(f"fairautoml.{registry}")
    threadpool_limits(1)


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=30)
        client.run(_use_one_thread)
    except (TimeoutError, ImportError) as error:
        raise FairAutoMLError(
            f"The scheduler at {address} needs workers that have fairautoml installed ({error}). "
            "Start them with: dask worker ADDRESS"
        ) from error


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise FairAutoMLError(
            '--scheduler needs Dask. Install it with: pip install "dask[distributed]"'
        ) from error
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FairAutoMLError(
            f"No Dask scheduler answers at {address}. Check the address, or leave out --scheduler."
        ) from error
