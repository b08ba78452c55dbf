"""Each step from the Kaggle folder to a smoke model."""

from pathlib import Path
from tempfile import TemporaryDirectory

from common import KARUM, data_folder, measure

with TemporaryDirectory() as folder:
    for step in (
        ["import", data_folder() / "deep-past"],
        ["align"],
        ["export", "--out", Path(folder, "tablets.csv")],
        ["build", "compact", "--out", Path(folder, "dataset")],
        ["train", "smoke", "--out", Path(folder, "model")],
    ):
        seconds, megabytes = measure(KARUM, *step, "--corpus", Path(folder, "karum.db"))
        print(f"{step[0]:7} {seconds:5.1f} s  {megabytes:.0f} MB")
