import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import exported, run, write_csv
from invented import DEBT, DEBT_ENGLISH

import karum

HEADER = ["id", "label", "transliteration", "translation"]
MARKUP = "<img src=x onerror=document.title=1><script>document.title=1</script>"


@pytest.fixture
def faulty():
    rows = [
        ["1", MARKUP, "4 GÍN AN.NA iš-qúl", 'He paid 4 shekels ofדtin.""'],
        ["2", "", "3 GÍN a-lá-hu-um 4 GÍN en-na-num 7 GÍN bu-za-zu", "3 shekels: Ali-ahum;"],
        ["3", "", "", MARKUP],
        ["4", "", DEBT, DEBT_ENGLISH],
    ]
    karum.import_files(write_csv("a.csv", HEADER, *rows))


def test_the_summary_names_the_stray_letter_the_rejects_and_the_skipped_row(faulty):
    summary = run("audit").stdout
    assert exported()[0]["translation"] == "He paid 4 shekels of tin."
    assert "a.csv:2: stray letter ד (U+05D3 HEBREW LETTER DALET)" in summary
    assert "1  translation cut short" in summary and "a.csv, line 4: no transliteration" in summary
    assert "3 tablets in 3 editions" in summary and Path("karum-audit.html").exists()


def test_a_recipes_thresholds_decide_the_rejects(faulty):
    Path("strict.toml").write_text("[dataset]\nmax_words = 3")
    assert "too long" in karum.audit(recipe="strict.toml").findings.rejects
    assert "too long" not in karum.audit().findings.rejects
    assert "would overwrite" in run("audit", "--out", "karum.db", code=2).stderr


def test_a_browser_shows_the_plots_and_rejects_and_users_text_stays_text(faulty, tmp_path, chromium):
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync" + " --no-sandbox" * (
        hasattr(os, "geteuid") and not os.geteuid()
    )
    report = karum.audit(out="report.html").report.resolve()
    command = [chromium, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", report.as_uri()]
    page = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
    assert "<title>Audit of karum.db</title>" in page and "&lt;script&gt;" in page
    assert not re.search("<(?:script|img)", page)
    assert page.count("<svg") == 6 and "<td>4 GÍN en-na-num 7 GÍN bu-za-zu</td>" in page
