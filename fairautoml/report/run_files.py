"""Write a finished run into its folder."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fairautoml.data.files.writing import write_table
from fairautoml.model import model_file, run_folder
from fairautoml.report.render import render_run
from fairautoml.report.run import Run
from fairautoml.search.leaderboard import leaderboard
from fairautoml.search.record import to_json


def write_run(run: Run, folder: Path) -> None:
    # Compression releases the GIL, so the models are saved while the report is rendered.
    with ThreadPoolExecutor(1) as background:
        saving = [
            background.submit(model_file.save, model, run_folder.model_path(folder, name))
            for name, model in run.models.items()
        ]
        (folder / run_folder.REPORT).write_text(render_run(run), encoding="utf-8")
        board = leaderboard(run.record)
        for name in board.select_dtypes(bool):
            board[name] = board[name].map({True: "true", False: "false"})
        write_table(folder / run_folder.LEADERBOARD, [board])
        for each in saving:
            each.result()
    # Last, as it is what marks a folder as a finished run.
    header = {"format": run_folder.FORMAT, "format_version": run_folder.FORMAT_VERSION}
    record = header | {"verdict": run.verdict} | vars(run.record)
    (folder / run_folder.RECORD).write_text(to_json(record), encoding="utf-8")
