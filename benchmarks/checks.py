"""How often the checks catch a changed number or name, how often they flag a scholar, and what confidence tells."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random

from common import column, data_folder

import karum
from karum.notation.names import names_in_english, sound
from karum.notation.numbers import NUMBER

Pairs = list[tuple[str, str]]
TRIES = 3  # Changes to each sentence, one at a time.


def read_pairs(path: Path) -> Pairs:
    english = [karum.normalize(each, "target") for each in column(path, "translation")]
    return list(zip(column(path, "transliteration"), english, strict=True))


def caught(pairs: Pairs, parts_of: Callable[[str], list[tuple[int, int]]], meaning: Callable[[str], str]) -> float:
    """A part is replaced by a different one from another sentence. Only a warning that is new counts."""
    random, pool, results = Random(0), [text[start:end] for _, text in pairs for start, end in parts_of(text)], []
    for source, text in pairs:
        before = set(karum.check(source, text))
        for start, end in random.choices(parts, k=TRIES) if (parts := parts_of(text)) else ():
            other = random.choice([each for each in pool if meaning(each) != meaning(text[start:end])])
            results.append(bool(set(karum.check(source, text[:start] + other + text[end:])) - before))
    return sum(results) / len(results)


def numbers_caught(pairs: Pairs) -> float:
    return caught(pairs, lambda text: [each.span() for each in NUMBER.finditer(text)], str)


def names_caught(pairs: Pairs) -> float:
    """As `karum score` tells them: capitalised words that the translations never write in lower case."""
    common = {word for _, text in pairs for word in text.split() if word.islower()}

    def names(text: str) -> list[tuple[int, int]]:
        found = (each for each in names_in_english(text) if each.lower() not in common)
        return [(text.index(each), text.index(each) + len(each)) for each in found]

    return caught(pairs, names, sound)


def flagged(pairs: Pairs) -> dict[str, float]:
    """The share of untouched sentences with each kind of warning."""
    counts = Counter[str]()
    for pair in pairs:
        kinds = {str(each.kind) for each in karum.check(*pair)}
        counts.update(kinds | {"number or name" for each in kinds if each in ("number", "name")})
        counts["any"] += bool(kinds)
    return {kind: count / len(pairs) for kind, count in sorted(counts.items())}


def halves(path: Path) -> tuple[float, float]:
    """The scores of the surer half of the drafts, and of the other."""
    drafts = karum.Translator().drafts(column(path, "transliteration"))
    ranked = sorted(zip(drafts, column(path, "translation"), strict=True), key=lambda each: -each[0].confidence)
    surer, other = (
        karum.score([draft.translation for draft, _ in half], [reference for _, reference in half]).score
        for half in (ranked[: len(ranked) // 2], ranked[len(ranked) // 2 :])
    )
    return surer, other


if __name__ == "__main__":
    for path in (data_folder() / "eval" / name for name in ("dev_sentences.csv", "dev_boundaries.csv")):
        pairs = read_pairs(path)
        print(f"{path.name}: caught {numbers_caught(pairs):.1%} of numbers and {names_caught(pairs):.1%} of names")
        print("  flagged untouched:", ", ".join(f"{kind} {share:.1%}" for kind, share in flagged(pairs).items()))
        print("  the surer half scores {:.1f}, and the other {:.1f}".format(*halves(path)))
