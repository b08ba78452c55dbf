"""A person's verdicts on pairs and mined tablets, and what later commands make of them."""

import shutil
from io import BytesIO

import pytest
from benches import DOUBTFUL, library
from conftest import exported, write_csv
from drawing import drawn, heading, plain_tablets, side_by_side
from PIL import Image, ImageChops
from scanning import scans

import karum
from karum.formats.records import OLD_ASSYRIAN, Author, Edition, Made, Passage

TABLETS = plain_tablets(3)


@pytest.fixture
def bench():
    return karum.Workbench()


def pairs(label="BIN 9 3"):
    with karum.Corpus() as corpus:
        return corpus.pairs(corpus.find(label)[0])


def decide(bench, verdict, texts=None):
    (case,) = bench.doubtful_pairs().cases
    return case, bench.decide_pair(case.edition, case.position, case.stamp, verdict, texts)


def trained(name):
    return [each.translation for each in karum.build("default", name, overrides=["dataset.heldout_share=0"]).train]


def test_the_least_sure_come_first_and_a_stale_verdict_is_refused(bench):
    library()
    queue = bench.doubtful_pairs(limit=50)
    confidences = [case.confidence for case in queue.cases]
    assert queue.total == len(confidences) > 1 and confidences == sorted(confidences)
    case, _ = decide(bench, "accept")
    assert bench.doubtful_pairs().total == queue.total - 1
    with pytest.raises(karum.InputError, match="has changed"):
        bench.decide_pair(case.edition, case.position, case.stamp, "reject")


@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_a_verdict_on_a_pair_outlasts_align_and_import_and_can_be_undone(bench, verdict):
    library()
    before = pairs()
    case, number = decide(bench, verdict)
    after = pairs()
    karum.import_files(write_csv("more.csv", ["label", "transliteration"], ["BIN 9 3", DOUBTFUL[0]]))
    karum.align()
    assert pairs() == after != before
    assert (after[case.position].target in trained("dataset")) == (verdict == "accept")
    bench.undo_decision(number)
    assert pairs() == before


def test_a_verdict_passes_to_the_same_pair_of_a_revised_edition(bench):
    library()
    before = pairs("t3")
    case, number = decide(bench, "reject")
    write_csv("tablets.csv", ["text_id", "label", "transliteration", "translation"], ["t3", "BIN 9 3 (new)", *DOUBTFUL])
    karum.import_files("tablets.csv")
    karum.align()
    assert pairs("t3")[case.position].rejection == "rejected in review"
    bench.undo_decision(number)
    assert [(each.method, each.rejection) for each in pairs("t3")] == [(each.method, "") for each in before]


def test_an_english_version_goes_with_the_pair_that_it_was_made_from(bench):
    library()
    (case,) = bench.doubtful_pairs().cases
    with karum.Corpus() as corpus, corpus.transaction():
        rows = tuple(
            Passage(2, each.source, f"So: {each.target}", "en") for each in corpus.decisions.pairs(case.edition)
        )
        version = Edition("t3", "", "v", rows, Author.MACHINE, OLD_ASSYRIAN, made=Made.VERSION, parent=case.edition)
        corpus.add_renderings([version])
    karum.align()

    def left_out():
        with karum.Corpus() as corpus:
            return [index for index, each in enumerate(corpus.pairs(*corpus.renderings())) if each.rejection]

    case, number = decide(bench, "reject")
    assert left_out() == [case.position]
    bench.undo_decision(number)
    decide(bench, "accept")
    assert left_out() == []


def test_a_fixed_boundary_stays_and_is_trained_on(bench):
    library()
    (case,) = bench.doubtful_pairs().cases
    with pytest.raises(karum.InputError, match="needs both"):
        decide(bench, "fix", {case.position: ("", "Nothing.")})
    decide(bench, "fix", {case.position: ("tí-ib-a-ma a-tal-kam", "Get up and come!")})
    karum.align()
    assert "Get up and come!" in trained("dataset") and bench.search("get up and come").counts["translation"] == 1


def mined_rows():
    return {row["label"]: (row["transliteration"], row["translation"]) for row in exported()}


def test_verdicts_on_mined_tablets_outlast_mining_a_changed_or_moved_file(bench):
    karum.mine(side_by_side("a.pdf", TABLETS), workers=1)
    first = mined_rows()
    accepted, fixed, rejected = bench.mined_tablets(limit=5).cases
    bench.decide_tablet(accepted.edition, "accept")
    bench.decide_tablet(rejected.edition, "reject")
    number = bench.decide_tablet(fixed.edition, "fix", ("Kt 94/k 77", "KIŠIB ku-li-a", "Seal of Kuliya."))
    reviewed = {accepted.label: first[accepted.label], "Kt 94/k 77": ("KIŠIB ku-li-a", "Seal of Kuliya.")}
    assert mined_rows() == reviewed and bench.mined_tablets().total == 0
    karum.mine("a.pdf", shutil.copy("a.pdf", "moved.pdf"), workers=1)
    misread = {
        label: [(source.replace("í", "i"), f"{target} So.") for source, target in rows]
        for label, rows in TABLETS.items()
    }
    karum.mine(side_by_side("a.pdf", misread), workers=1)
    karum.align()
    assert mined_rows() == reviewed and bench.mined_tablets().total == 0
    bench.undo_decision(number)
    assert mined_rows() == {label: first[label] for label in (accepted.label, fixed.label)}
    assert bench.status().needs_alignment or pairs(fixed.label)


def test_another_tablet_in_the_same_place_is_still_mined(bench):
    karum.mine(side_by_side("a.pdf", dict([*TABLETS.items()][:1])), workers=1)
    bench.decide_tablet(bench.mined_tablets().cases[0].edition, "reject")
    karum.mine(side_by_side("a.pdf", {"Kt 88/k 5": [("a-ma-kam TÚG ša-ma-am", "Buy a textile there.")]}), workers=1)
    assert list(mined_rows()) == ["Kt 88/k 5"]


@pytest.mark.parametrize(("degrees", "name"), [(92, "a.png"), (180, "b.pdf"), (270, "c.pdf")])
def test_a_page_that_was_scanned_askew_is_shown_upright(degrees, name):
    lines = [(60, 330 + 20 * each, "5 ma-na AN.NA a-na ku-li-a a-dí-in") for each in range(4)]
    page = [heading("Kt 94/k 900", 300), *lines, (60, 430, "I gave 5 minas of tin to Kuliya, four times.")]
    (scan,) = scans(drawn("a.pdf", page))
    scan.rotate(degrees, expand=True, fillcolor=255).save(name, resolution=200)
    karum.mine(name, workers=1)
    (case,) = (bench := karum.Workbench()).mined_tablets().cases
    whole = Image.open(BytesIO(bench.page_image(case.edition, *case.pages, True)))
    red, _, blue = whole.split()
    frame, ink = ImageChops.subtract(red, blue).getbbox(), red.point(lambda each: each < 100).getbbox()
    assert whole.height > whole.width
    assert all(abs(ours - theirs) < 0.03 * whole.height for ours, theirs in zip(frame, ink, strict=True))


def test_a_page_image_is_cut_to_the_tablet_in_pdfs_and_numbered_images():
    page = [heading("Kt 94/k 900", 300), (60, 330, "5 ma-na AN.NA a-dí-in"), (60, 360, "I gave 5 minas of tin.")]
    pdf = drawn("a.pdf", [], page)
    for number, image in enumerate(scans(pdf), 11):
        image.save(f"p{number}.png")
    for files, number in ((["p11.png", "p12.png"], 12), ([pdf], 2)):
        karum.mine(*files, corpus=f"{number}.db", workers=1)
        (case,) = (bench := karum.Workbench(f"{number}.db")).mined_tablets().cases
        assert case.pages == [number]
        part, whole = (Image.open(BytesIO(bench.page_image(case.edition, *case.pages, each))) for each in (False, True))
        assert part.width == whole.width and 0.1 < part.height / whole.height < 0.3
        assert part.convert("L").getextrema()[0] < 60  # Darker than the frame.
    pdf.unlink()
    with pytest.raises(karum.InputError, match="can't be shown"):
        bench.page_image(case.edition, 2)
