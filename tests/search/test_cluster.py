"""The search on a real Dask scheduler with two worker processes, on loopback."""

import json
import subprocess
import sys
import time

import pandas as pd
import pytest
from distributed import Client
from tables import hiring

TRAIN = ["train", "a.csv", "--sensitive", "sex", "--threshold", "0.9", "--output"]
DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(here):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    found_at = ["--scheduler-file", "scheduler.json"]
    scheduler = subprocess.Popen([*DASK, "scheduler", "--port", "0", *LOOPBACK, *found_at], **quiet)
    worker = [*DASK, "worker", "--nthreads", "1", "--no-nanny", *LOOPBACK, *found_at]
    workers = [subprocess.Popen(worker, **quiet) for _ in range(2)]
    try:
        for _ in range(600):
            if (here / "scheduler.json").exists():
                break
            time.sleep(0.1)
        with Client(scheduler_file="scheduler.json", set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield json.loads((here / "scheduler.json").read_text())["address"], workers, client
    finally:
        for process in (scheduler, *workers):
            process.kill()
            process.wait()


def leaderboard(folder):
    return pd.read_csv(f"{folder}/leaderboard.csv").drop(columns="seconds")


def test_a_cluster_gives_the_local_leaderboard_even_if_a_worker_is_killed(cli, cluster):
    address, workers, client = cluster
    hiring(1500).to_csv("a.csv", index=False)
    cli(*TRAIN, "local")

    cli(*TRAIN, "whole", "--scheduler", address)
    pd.testing.assert_frame_equal(leaderboard("whole"), leaderboard("local"), check_exact=True)
    executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert min(executed.values()) > 0

    command = [sys.executable, "-m", "fairautoml", *TRAIN, "killed", "--scheduler", address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as training:
        next(line for line in training.stdout if "Refitting" in line)
        held = client.run(
            lambda dask_worker: [type(each).__name__ for each in dask_worker.data.values()]
        )
        assert [kinds.count("Context") for kinds in held.values()] == [1, 1]
        workers[0].kill()
        training.communicate(timeout=300)
    assert training.returncode == 0
    pd.testing.assert_frame_equal(leaderboard("killed"), leaderboard("local"), check_exact=True)
