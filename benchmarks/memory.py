"""Peak memory and time for many different sentences, at the default beams and at the fewest."""

from pathlib import Path
from tempfile import TemporaryDirectory

from common import KARUM, distinct_passages, measure, write_lines

with TemporaryDirectory() as folder:
    for count, beams in ((10_000, 8), (100_000, 1)):
        source = write_lines(Path(folder, "source.txt"), distinct_passages(count))
        seconds, megabytes = measure(
            KARUM, "translate", source, "--lines", "--out", Path(folder, "drafts.jsonl"), "--beams", beams
        )
        print(
            f"{count:>7,} sentences, {beams} beams  {seconds:.0f} s  {count / seconds:.0f} a second  {megabytes:.0f} MB"
        )
