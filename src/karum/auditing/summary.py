"""The audit in a screenful of text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from karum.auditing.findings import Findings

_SHOWN = 10


def headlines(findings: Findings) -> list[str]:
    size = findings.size
    lines = [
        f"{size['tablets']:,} tablets in {size['editions']:,} editions: {size['translated']:,} translated, "
        f"{size['without_source']:,} with no transliteration.",
        f"{len(findings.same_tablets):,} tablets were found under several ids; "
        f"{len(findings.families):,} families hold envelopes or copies.",
        f"{size['pairs']:,} accepted pairs; {size['lexicon_entries']:,} lexicon entries; "
        f"{size['definitions']:,} definitions.",
    ]
    if size["source_words"] and size["english_words"]:
        source, english = (size[f"paired_{side}_words"] / size[f"{side}_words"] for side in ("source", "english"))
        lines.append(
            f"Of the tablets with English, {source:.1%} of the source words and {english:.1%} of the English words "
            f"are in accepted pairs; no English was found for "
            f"{size['words_without_english'] / size['source_words']:.1%} of the source words."
        )
    return lines


def summary(findings: Findings) -> str:
    repairs = Counter(note.what.partition(",")[0] for note in findings.repairs)
    return "\n".join(
        [
            *headlines(findings),
            "",
            f"{'Editions':>9} {'Translated':>10} {'Pairs':>8}  Origin",
            *(
                f"{each['editions']:>9,} {each['translated']:>10,} {each['pairs']:>8,}  {name}"
                for name, each in findings.origins.items()
            ),
            *_counts("Repairs", repairs),
            *_counts("Rejects", {reason: len(examples) for reason, examples in findings.rejects.items()}),
            *_first("Conflicts", findings.conflicts),
            *_first("Stray letters", findings.stray_letters),
            *_first("Skipped rows", [f"{file}, line {row.line}: {row.reason}" for file, row in findings.skipped]),
        ]
    )


def _counts(title: str, counts: Mapping[str, int]) -> Iterator[str]:
    yield f"\n{title}: {sum(counts.values()):,}"
    yield from (f"{count:>9,}  {name}" for name, count in counts.items())


def _first(title: str, items: Sequence[object]) -> Iterator[str]:
    yield f"\n{title}: {len(items):,}"
    yield from (f"  {item}" for item in items[:_SHOWN])
    if len(items) > _SHOWN:
        yield f"  and {len(items) - _SHOWN:,} more in the report"
