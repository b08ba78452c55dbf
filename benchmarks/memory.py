"""Peak memory and time for 100,000 different sentences."""

from pathlib import Path
from tempfile import TemporaryDirectory

from common import KARUM, distinct_passages, measure, write_lines

with TemporaryDirectory() as folder:
    for count in (10_000, 100_000):
        source = write_lines(Path(folder, "source.txt"), distinct_passages(count))
        seconds, megabytes = measure(KARUM, "translate", source, "--lines", "--out", Path(folder, "drafts.jsonl"))
        print(f"{count:>7,} sentences  {seconds:.0f} s  {count / seconds:.0f} a second  {megabytes:.0f} MB")
