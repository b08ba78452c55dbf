"""Months, which the tablets name and translators often number."""

import re
from collections.abc import Iterator

from karum.notation.names import sound
from karum.translation.checks.findings import Finding, Kind

# In the calendar's order, as `sound` gives their spellings.
_MONTHS = (
    *(
        "pi?l[ai]?t[ai]?(?:i|kal)|nini",
        "sar?at[iu]m|narmak(?!.*kinat)",
        "kinat|narmak(?!.*sarat)",
        "mahur",
        "apsar",
        "hupur",
    ),
    *("sip[aiu]", "kar[ai]*t[iu]m", "[kt]an[pwm]a?rta", "t[ai]*nat[iu]m", "kusal", "alan"),
)
_NAMED = re.compile(r"ITU\S*((?: (?!li-m)\S+){1,5})")  # Up to the year's eponym.
_NUMBERED = re.compile(r"month:? ([0-9]{1,9})\b", re.IGNORECASE)


def month_findings(source: str, english: str) -> Iterator[Finding]:
    numbers = _NUMBERED.findall(english)
    names = {sound(each) for each in _NAMED.findall(source)} if numbers else ()
    months = [number for number, month in enumerate(_MONTHS, 1) if any(re.search(month, name) for name in names)]
    for number in numbers if months else ():
        if int(number) not in months:
            message = f"the draft has month {number}, and the source names month {months[0]}"
            yield Finding(Kind.NUMBER, message, english=number)
