"""A kill, Ctrl-C or a full disk leaves earlier output whole."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from tables import hiring

from fairautoml import load
from fairautoml.base.atomic import output_path
from fairautoml.model import model_file, run_folder

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses fork and POSIX signals")

TRAIN = ["train", "a.csv", "--families", "Linear", "--output", "run", "--overwrite"]

# Forks the command again and again, killing it just before its first, second, third... change
# to the disk, and after each kill prints what a user would find at the output's path.
KILLER = """
import itertools, os, shutil, signal, sys
import fairautoml.cli.deploying, fairautoml.cli.training, fairautoml.report.run_files
from fairautoml import load
from fairautoml.cli.app import app

output, *command = sys.argv[1:]
CHANGES = {"os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.chmod"}
for fatal in itertools.count(1):
    shutil.rmtree("work", ignore_errors=True)
    shutil.copytree("start", "work")
    if not os.fork():
        os.chdir("work")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        count = itertools.count(1)

        def watch(event, details):
            is_write = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
            if (is_write or event in CHANGES) and next(count) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(watch)
        app(command, standalone_mode=False)
        os._exit(0)
    status = os.wait()[1]
    path = f"work/{output}"
    if os.path.isdir(path):
        assert open(f"{path}/report.html").read().endswith("</html>")
        assert open(f"{path}/notes.txt").read() == "mine"
    print(load(path).name, flush=True)
    if status != signal.SIGKILL:
        sys.exit(status)
"""


@pytest.fixture
def earlier(cli, here, monkeypatch):
    Path("start").mkdir()
    monkeypatch.chdir("start")
    hiring(100).to_csv("a.csv", index=False)
    cli("train", "a.csv", "--families", "DecisionTree", "--output", "run")
    cli("train", "a.csv", "--families", "Linear", "--output", "other")
    cli("export", "run", "--output", "model.zip")
    Path("run/notes.txt").write_text("mine")
    return contents()


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("output", "command"),
    [("run", TRAIN), ("model.zip", ["export", "other", "--output", "model.zip"])],
    ids=["train", "export"],
)
def test_a_kill_at_any_point_leaves_the_old_output_or_the_new(earlier, output, command):
    done = subprocess.run(
        [sys.executable, "-c", KILLER, output, *command], cwd="..", capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    found = [name.partition("_")[0] for name in done.stdout.split()]
    assert len(found) > 4
    assert found == sorted(found)
    assert (found[0], found[-1]) == ("DecisionTree", "Linear")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_changes_nothing(earlier, stop):
    command = [sys.executable, "-m", "fairautoml", "train", "--output", "run", "--overwrite"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell starts a background job with SIGINT ignored, and its children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        next(line for line in process.stdout if "Fitting" in line)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert contents() == earlier


@pytest.mark.parametrize("command", [TRAIN, ["export", "other", "--output", "model.zip"]])
def test_a_full_disk_changes_nothing(cli, earlier, monkeypatch, command):
    def save(model, path):
        path.write_bytes(b"PK")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(model_file, "save", save)
    assert "No space left" in cli(*command, status=2)
    assert contents() == earlier
    assert load("run").name.startswith("DecisionTree")


def started(*words, **streams):
    return subprocess.Popen([sys.executable, "-m", "fairautoml", *words], **streams)


def test_two_commands_at_once_get_a_name_each(earlier):
    with output_path(None, "scored", ".csv") as taken:
        started("predict", "run", "a.csv", stdout=subprocess.DEVNULL).wait()
    assert (taken.name, [path.name for path in Path().glob("scored*")]) == (
        "scored.csv",
        ["scored-2.csv"],
    )


@pytest.mark.parametrize("ending", ["| head -1", ">&-", ">/dev/full"])
def test_a_run_is_written_whatever_becomes_of_the_terminal(earlier, ending):
    command = f"{sys.executable} -m fairautoml {' '.join(TRAIN)} {ending}"
    assert subprocess.run(command, shell=True, capture_output=True).stderr == b""
    assert load("run").name.startswith("Linear")


def test_an_unwritable_output_is_found_before_the_search(cli, earlier):
    said = cli("train", "a.csv", "--output", "a.csv/run", status=2)
    assert "cannot be written" in said
    assert "Read 100 rows" not in said


def test_a_finished_run_is_kept_if_it_cannot_be_put_in_place(cli, earlier, monkeypatch):
    def exchange(new, old):
        raise PermissionError(errno.EACCES, "in use")

    monkeypatch.setattr(run_folder, "exchange", exchange)
    kept = cli(*TRAIN, status=2).split("is kept in ")[1].strip().removesuffix(".")
    assert load(kept).name.startswith("Linear")
    assert load("run").name.startswith("DecisionTree")


def test_an_interrupt_that_a_destructor_swallows_still_stops_the_run(earlier):
    program = """
import signal
from fairautoml.cli import app, training

class Swallows:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

training._introduce = lambda *_, **__: Swallows() and None
app.main()
"""
    done = subprocess.run([sys.executable, "-c", program, *TRAIN], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (130, False)
    assert contents() == earlier


def test_a_full_disk_under_a_workbook_is_a_plain_error(earlier):
    limit = "import resource as r, signal as s; s.signal(s.SIGXFSZ, s.SIG_IGN);"
    limit += (
        "from fairautoml.cli.app import main; r.setrlimit(r.RLIMIT_FSIZE, (3000, 3000)); main()"
    )
    command = [sys.executable, "-B", "-c", limit, "predict", "run", "a.csv", "--output", "a.xlsx"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert contents() == earlier
