"""A tablet as its editions together give it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from rapidfuzz.fuzz import partial_ratio

from karum.corpus.languages import ENGLISH
from karum.corpus.repairs import SAME_TEXT, completes, continues, mends, same_text
from karum.formats.records import OLD_ASSYRIAN, Author, Edition
from karum.notation import GAP, normalize_target
from karum.notation.lost_words import LOST_WORD
from karum.notation.words import length_ratio

REPEATED = "another edition has the same translation"
UNTRANSLATED, NO_SOURCE = "no translation", "no source"
BY_PERSON = "person"  # The method of a pair that the user has written or reviewed.


@dataclass(frozen=True, slots=True)
class Pair:
    """A sentence and its translation, as written and (`source`, `target`) normalised.

    Words that have no counterpart stand alone, with a rejection. `confidence` is the aligner's in both ends of the
    pair, and `fit` is how well the words within them match.
    """

    transliteration: str
    translation: str
    language: str
    method: str
    confidence: float
    rejection: str = ""
    source: str = ""
    target: str = ""
    fit: float | None = None
    place: str = ""


@dataclass(frozen=True, slots=True)
class Reading:
    """An edition with the best copy of its text, which may come from another edition.

    `better` is an edition that has this one's translation too, or has it whole; it is then used in this one's place.
    """

    key: int
    text_id: str
    family: str
    label: str
    edition: Edition
    source: Edition
    better: Edition | None = None

    @property
    def restored(self) -> bool:
        return self.source is not self.edition and bool(self.edition.transliteration)

    @property
    def is_reference(self) -> bool:
        """Whether it is Old Assyrian with a person's English."""
        edition = self.edition
        return (edition.language, edition.period) == (ENGLISH, OLD_ASSYRIAN) and edition.author != Author.MACHINE

    @property
    def repair(self) -> str:
        """What was wrong with the edition and has been put right, if anything."""
        if self.better:
            return "" if self.repeats(self.better) else "translation completed"
        if not self.restored:
            return ""
        cut_short = continues(self.source.normal_source(), self.edition.normal_source())
        return "cut-short source restored" if cut_short else "damaged source restored"

    def repeats(self, other: Edition) -> bool:
        """Whether another edition has the same translation, once both are normalised."""
        source = self.source.normal_source()
        ours, theirs = (each.normal_target(each.translation, source) for each in (self.edition, other))
        return ours == theirs

    def excerpts(self, other: "Reading") -> bool:
        """Whether this is the Sentences file's version of a translation that `other` has with its own source."""
        ours, theirs = self.edition, other.edition
        same_kind = (ours.language, ours.author) == (theirs.language, theirs.author) and not other.better
        return (
            same_kind and not ours.transliteration and bool(theirs.transliteration) and theirs.text_id == ours.text_id
        )

    @property
    def origin(self) -> str:
        editions = [self.edition] if self.source is self.edition else [self.edition, self.source]
        return "; ".join(map(origin_of, editions))


def origin_of(edition: Edition) -> str:
    """The file and line. Text that is not a scholar's, or not Old Assyrian, says so wherever it goes."""
    return (
        f"{PurePath(edition.file).name}:{edition.passages[0].line}"
        + f" [author {edition.author}]" * (edition.author != Author.SCHOLAR)
        + f" [period {edition.period}]" * (edition.period != OLD_ASSYRIAN)
        + f" [{edition.made} by {edition.model}]" * bool(edition.made)
    )


def is_covered(source: str, translated: Sequence[str]) -> bool:
    """Whether a normalised sentence lies within one of a tablet's translated stretches."""
    return any(len(source) < 1.3 * len(each) and partial_ratio(source, each) >= SAME_TEXT for each in translated)


def placed(origin: str, place: str) -> str:
    return f"{origin} ({place})" if place else origin


def readings(text_id: str, family: str, editions: Mapping[int, Edition]) -> list[Reading]:
    """Each translated edition of one tablet, people's English first; then each other text that these do not hold.

    The versions and labels that `enrich` made come last, and have no bearing on the others.
    """
    renderings = {key: edition for key, edition in editions.items() if edition.parent}
    editions = {key: edition for key, edition in editions.items() if not edition.parent}
    label = next((edition.label for edition in editions.values() if edition.label), "")
    copies = [edition for edition in editions.values() if edition.transliteration]
    # An edition of the text alone is preferred: it is not cut to fit a translation.
    copies.sort(key=lambda edition: (bool(edition.translation), -len(edition.transliteration)))
    found: list[Reading] = []
    for key, edition in sorted(editions.items(), key=lambda item: _preference(item[1])) if copies else ():
        if edition.translation or (edition.transliteration and not _is_held(edition, found)):
            found.append(Reading(key, text_id, family, edition.label or label, edition, _best_copy(edition, copies)))
    for index in reversed(range(len(found))):
        rivals = (other for other in found if other is not found[index] and not other.better)
        better = next((rival.edition for rival in rivals if _supplants(rival, found[index])), None)
        found[index] = replace(found[index], better=better) if better else found[index]
    return found + [Reading(key, text_id, family, each.label or label, each, each) for key, each in renderings.items()]


def _preference(edition: Edition) -> tuple[bool, bool, bool]:
    return not edition.translation, edition.author == Author.MACHINE, edition.language != ENGLISH


def _is_held(bare: Edition, found: Sequence[Reading]) -> bool:
    """Whether a reading has this text already, with no less of it."""
    if any(each.source is bare for each in found):
        return True
    ours = bare.normal_source() if found else ""
    theirs = (each.source.normal_source() for each in found)
    return any(same_text(ours, text) and len(ours) < 1.2 * len(text) for text in theirs)


def _best_copy(edition: Edition, copies: Sequence[Edition]) -> Edition:
    if not edition.transliteration:  # Its anchors count the words of its own catalogue's text.
        return next((copy for copy in copies if copy.text_id == edition.text_id), copies[0])
    rivals = [copy for copy in copies if copy.transliteration != edition.transliteration]
    if len(edition.passages) > 1 or not rivals:
        return edition
    own = edition.normal_source()
    # Where the translator had the same gaps, words put into them would have no English.
    fillable = GAP in own and _target(edition).count(GAP) < own.count(GAP)
    for copy in sorted(rivals, key=lambda copy: copy.text_id != edition.text_id):
        text = copy.normal_source()
        cut = copy.text_id == edition.text_id or _seems_cut(own, text, edition.translation)
        if (cut and continues(text, own)) or (fillable and mends(text, own)):
            return copy
    return edition


def _seems_cut(own: str, longer: str, translation: str) -> bool:
    """Another editor's longer text may only have the envelope too, so there must be a sign of a cut."""
    if translation:
        return length_ratio(own, translation) * length_ratio(longer, translation) > 1
    return longer.startswith(own) and not longer[len(own) :].lstrip().startswith("KIŠIB")


def _target(edition: Edition) -> str:
    """The normalised translation, in which a lost word counts as a gap."""
    return normalize_target(LOST_WORD.sub(rf"{GAP}\g<0>", edition.rules.target(edition.translation)))


def _supplants(other: Reading, reading: Reading) -> bool:
    rival, edition = other.edition, reading.edition
    if not (rival.translation and edition.translation and edition.transliteration):
        return False
    if rival.language != edition.language or (rival.author == Author.MACHINE) != (edition.author == Author.MACHINE):
        return False
    ours, theirs = reading.source.normal_source(), other.source.normal_source()
    if not same_text(ours, theirs) or continues(ours, theirs):
        return False
    if other.repeats(edition):  # Of two such, the one that gives the sentence breaks says more.
        surplus = rival.translation.count("\n") - edition.translation.count("\n")
        return surplus == 0 or (surplus > 0 and bool(rival.transliteration))
    return bool(rival.transliteration) and completes(_target(rival), _target(edition))
