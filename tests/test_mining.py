"""The `mine` command: triage, provenance, bad files, the cache, tables of pages, and workers."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import exported, run, write_csv
from drawing import drawn, heading, mined, plain_tablets, put, side_by_side, whole
from PIL import Image
from reportlab.lib.utils import ImageReader

import karum
from karum.mining import workers

TABLETS = plain_tablets(20)
TEXT = [heading("Kt 94/k 900"), (60, 130, "5 ma-na AN.NA a-dí-in"), (60, 160, "I gave 5 minas of tin.")]


def scan(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (8, 8), 60)), 0, 0, 600, 800)


def scan_over_text(canvas):
    put(canvas, *TEXT)
    scan(canvas)


def scan_under_invisible_text(canvas):
    scan(canvas)
    text = canvas.beginText(60, 600)
    text.setTextRenderMode(3)
    text.textLines("Kt 94/k 901\n5 ma-na AN.NA a-di-in\nI gave 5 minas of tin.")
    canvas.drawText(text)


def test_triage_gives_each_pages_kind_and_evidence_and_what_is_illegible_is_reported():
    broken = [heading("Kt 94/k 902"), (60, 130, "i-$é-er a-°ur i-°u °u-ma")]
    drawn("a.pdf", TEXT, broken, scan, scan_over_text, scan_under_invisible_text, [])
    rows = [line.split("\t") for line in run("mine", "a.pdf", "--dry-run").stdout.splitlines()]
    assert [row[1:3] for row in rows] == [
        [str(page), kind] for page, kind in enumerate(["text", "broken text", "image", "image", "image", "blank"], 1)
    ]
    assert "i-$é-er" in rows[1][3] and "OCR layer" in rows[3][3] and "invisible" in rows[4][3]
    assert [path.name for path in Path().iterdir()] == ["a.pdf"]
    assert "pages 3 to 5 can't be read" in run("mine", "a.pdf").stderr
    with karum.Corpus() as corpus:
        assert len(corpus) == len(list(corpus.skipped())) == 1
    karum.mine(drawn("b.pdf", TEXT, scan), corpus="b.db")
    with karum.Corpus("b.db") as corpus:
        ((reading,),) = corpus.tablets()
        assert reading.edition.confidence < 0.7


def test_a_tablet_keeps_its_file_page_box_and_confidence():
    drawn("my édition.pdf", [], [*TEXT, (60, 190, "1. The <b>sign</b> is worn (cf. CCT 4 12a).", 8)])
    assert "Found 1 tablets (1 en)" in run("mine", "my édition.pdf").stdout
    with karum.Corpus() as corpus:
        (reading,) = corpus.find("Kt. 94/k 900")
    (box,) = reading.edition.boxes
    assert reading.origin == "my édition.pdf:2" and reading.edition.confidence == 1
    assert box[:5] == pytest.approx((2, 60, 89, 185, 163), abs=5)
    report = Path("karum-mined.html").read_text(encoding="utf-8")
    assert "Skipped lines: 1 note or commentary" in report and "&lt;b&gt;sign" in report and "<b>sign" not in report


def test_bad_files_are_named_and_skipped_and_the_others_go_on():
    Path("shelf/more").mkdir(parents=True)
    good = side_by_side("shelf/more/good.PDF", TABLETS)
    drawn("shelf/locked.pdf", TEXT, encrypt="secret")
    Path("shelf/cut.pdf").write_bytes(good.read_bytes()[:2000])
    Path("shelf/empty.pdf").touch()
    with Path("shelf/huge.pdf").open("wb") as file:
        file.truncate(workers.MAX_BYTES + 1)
    messages = run("mine", "shelf", "absent.pdf", code=2).stderr
    for name, reason in {
        "locked": "encrypted",
        "cut": "damaged",
        "empty": "damaged",
        "huge": "limit",
        "absent": "No such",
    }.items():
        assert any(f"{name}.pdf: skipped" in line and reason in line for line in messages.splitlines())
    assert [row["label"] for row in exported()] == list(TABLETS)


def test_a_file_that_crashes_the_reader_is_skipped_whole(monkeypatch):
    def crashing(source, indices, method):
        if source.name == "bad.pdf" and indices.start:
            os.kill(os.getpid(), signal.SIGKILL)
        return read_pages(source, indices, method)

    from karum.mining import reading

    read_pages = reading.read_pages
    crashing.__module__, crashing.__qualname__ = reading.__name__, "read_pages"
    monkeypatch.setattr(reading, "read_pages", crashing)
    monkeypatch.setattr(workers, "read_pages", crashing)
    result = karum.mine(side_by_side("bad.pdf", TABLETS), drawn("good.pdf", TEXT), workers=2)
    assert [name for name, _ in result.failures] == ["bad.pdf"] and [row["label"] for row in exported()] == [
        "Kt 94/k 900"
    ]


def test_a_rerun_reads_only_what_is_new_and_adds_nothing_twice():
    assert karum.mine(side_by_side("a.pdf", TABLETS)).cached_pages == 0
    before = Path("karum.db").read_bytes()
    assert karum.mine("a.pdf").cached_pages == 20 and Path("karum.db").read_bytes() == before
    next(Path(os.environ["KARUM_CACHE"]).rglob("17+*.json")).write_text("[[")
    result = karum.mine(shutil.copy("a.pdf", "renamed.pdf"), drawn("b.pdf", TEXT))
    assert (result.cached_pages, result.tablets, result.new_editions) == (18, 21, 1)
    assert karum.mine(drawn("b.pdf", [heading("Kt 94/k 901"), *TEXT[1:]])).cached_pages == 0


def pages_of_text(lines_a_page, columns):
    lines = []
    for label, sentences in TABLETS.items():
        sources, targets = zip(*sentences, strict=True)
        numbered = [f"{number}. {source}" for number, source in enumerate(sources, 1)]
        body = map(" | ".join, sentences) if columns else [*numbered, "", "Translation", *targets]
        lines += [f"**{label}**", *body, "", "2. For this man see also CCT 4 12a.", ""]
    starts = range(0, len(lines), lines_a_page)
    return [
        "\\n".join(["OLD ASSYRIAN TEXTS", *lines[start : start + lines_a_page], str(40 + start)]) for start in starts
    ]


@pytest.mark.parametrize(("lines_a_page", "columns"), [(3, False), (7, False), (11, True), (40, False), (5, True)])
def test_no_tablet_of_publications_csv_is_lost_or_doubled_wherever_its_pages_break(lines_a_page, columns):
    prose = ["A chapter on the history of the excavations."] * 6
    pages = [*prose, *pages_of_text(lines_a_page, columns)]
    rows = [("other.pdf", 1, prose[0], False), *(("akt.pdf", page, text, True) for page, text in enumerate(pages, 1))]
    table = write_csv("publications.csv", ["\ufeffpdf_name", "page", "page_text", "has_akkadian"], *rows)
    assert mined(table) == whole(TABLETS)
    with karum.Corpus() as corpus:
        assert corpus.find("Kt 94/k 1")[0].edition.boxes[0][::5] == (7, "akt.pdf")


def test_columns_that_ran_together_in_mere_text():
    text = "Kt 94/k 1\n5 ma-na AN.NA Kuliya gave me\nku-li-a i-dí-nam 5 minas of tin.\nIGI e-lá-ma Witness: Elamma."
    assert mined(write_csv("pages.csv", ["pdf_name", "page", "page_text"], ["a.pdf", 1, text])) == [
        ("Kt 94/k 1", "5 ma-na AN.NA ku-li-a i-dí-nam IGI e-lá-ma", "Kuliya gave me 5 minas of tin. Witness: Elamma.")
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"id,transliteration\n1,a-na", "no column is named 'page_text'"),
        (b'pdf_name,page,page_text\na,1,"a-na', "line 2: a cell opens with a quotation mark"),
        (b"pdf_name,page,page_text\na,1,\xe9", "--encoding"),
    ],
)
def test_a_bad_table_is_named_with_the_cause(content, message):
    Path("pages.csv").write_bytes(content)
    assert message in run("mine", "pages.csv", code=2).stderr and not Path("karum.db").exists()


def test_a_row_with_no_page_number_is_reported_and_skipped():
    rows = ["a.pdf", "cover", "Tablets"], ["a.pdf", "2.0", "Kt 94/k 1\na-dí-in\nI gave."]
    result = run("mine", write_csv("pages.csv", ["pdf_name", "page", "page_text"], *rows))
    assert "line 2: skipped" in result.stderr and exported()[0]["origin"] == "pages.csv:2"


def test_a_cluster_with_no_shared_disk_survives_a_killed_worker(tmp_path):
    from distributed import Client, LocalCluster
    from distributed.diagnostics.plugin import WorkerPlugin

    class Dies(WorkerPlugin):
        """The first worker that finishes a task is killed in its next one."""

        def setup(self, worker):
            self.done = 0

        def transition(self, key, start, finish, **_):
            self.done += finish == "memory"
            if finish == "executing" and self.done and not (tmp_path / "killed").exists():
                with (tmp_path / "killed").open("x"):
                    os.kill(os.getpid(), signal.SIGKILL)

    tablets = plain_tablets(120)
    side_by_side("a.pdf", tablets)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0, "processes": False}
    with LocalCluster(n_workers=0, protocol="tcp://", **options) as cluster, Client(cluster) as client:
        command = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            cluster.scheduler_address,
            "--host",
            "127.0.0.1",
        ]
        flags = ["--no-nanny", "--no-dashboard", "--nthreads", "1"]
        processes = [subprocess.Popen([*command, *flags], cwd=elsewhere, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=90)
            client.register_plugin(Dies())
            run("mine", "a.pdf", "--scheduler", cluster.scheduler_address, timeout=120)
            assert {each.poll() for each in processes} == {None, -signal.SIGKILL}
        finally:
            for each in processes:
                each.kill()
    assert [(row["label"], row["transliteration"], row["translation"]) for row in exported()] == whole(tablets)
