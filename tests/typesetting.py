"""Awkward editions, typeset by LaTeX. Its default fonts draw every accent as a glyph of its own."""

import re
import subprocess
from itertools import chain
from pathlib import Path
from random import Random

_PREAMBLE = r"""\documentclass[a4paper,%s]{article}
\DeclareUnicodeCharacter{1E2B}{{\ooalign{h\cr\hidewidth\lower1.9ex\hbox{\u{}}\hidewidth}}}
\DeclareUnicodeCharacter{1E63}{\d{s}}\DeclareUnicodeCharacter{1E62}{\d{S}}
\DeclareUnicodeCharacter{1E6D}{\d{t}}\DeclareUnicodeCharacter{1E6C}{\d{T}}
\pagestyle{myheadings}\markboth{STUDIES ON THE MERCHANTS}{Unpublished tablets from Kanesh}
\sloppy\hyphenpenalty=20\begin{document}
\section*{Introduction}
The tablets edited here were found in 1994, in a house of the lower town. Kt 94/k 7, which has the phrase
\textit{a-na i-ta-aṭ-lim}, was edited elsewhere (cf. CCT 4 12a), and is left out.\footnote{See the report of 1995.}

"""
_FRACTIONS = {"½": "12", "⅓": "13", "⅔": "23", "¼": "14", "¾": "34", "⅙": "16", "⅚": "56"}
_COMMENTS = [
    "The writer appears again in Kt 88/k 19, where he owes 2 minas of silver to the same creditor (cf. AKT 3 12).",
    r"The amounts are small, and the whole affair seems to belong to the last years of the house."
    r" For \textit{ṣa-ru-pá-am} one would expect a plural, but the sign is clear enough on the photograph.",
    r"3. The reading \textit{a-wi-lúm} is certain.",
]


def _fractions(text):
    return re.sub(f"[{''.join(_FRACTIONS)}]", lambda match: rf"$\frac{_FRACTIONS[match[0]]}$", text)


def source_tex(text):
    text = re.sub(r"\{(\w+)\}", r"^\1^", text.replace("<gap>", "[...]")).replace("h", "ḫ")
    text = re.sub(r"\^\w+\^|[a-zšṣṭḫà-ú]+|(?<=[^\W\d])[0-9]+", lambda match: _piece(match[0]), text)
    return "{}" + _fractions(text)


def _piece(text):
    if text[0] == "^":
        return rf"\textsuperscript{{{text[1:-1]}}}"
    return f"$_{{{text}}}$" if text.isdigit() else rf"\textit{{{text}}}"


def prose_tex(text):
    return "{}" + _fractions(re.sub(r'(?<!\S)"(?=\S)', "``", text.replace("<gap>", "...")).replace('"', "''"))


def _in_lines(words, random, least, most):
    lines = []
    while words:
        count = random.randint(least, most)
        lines, words = [*lines, " ".join(words[:count])], words[count:]
    return lines


def _shared_out(text, count):
    words = text.split()
    return [" ".join(words[len(words) * part // count : len(words) * (part + 1) // count]) for part in range(count)]


def _ranged(sentences, lines, form):
    """Each sentence of the translation after the numbers of its lines."""
    ends = [sum(map(len, lines[: count + 1])) for count in range(len(lines))]
    starts = [1, *(end + 1 for end in ends)]
    return " ".join(
        f"{form % (f'{start}--{end}' if end > start else start)} {prose_tex(target)}"
        for (_, target), start, end in zip(sentences, starts, ends, strict=False)
    )


def running(number, label, sentences, lines, random):
    source = " ".join(rf"\textsuperscript{{{n}}}~{source_tex(each)}" for n, each in enumerate(list(chain(*lines)), 1))
    note = r"\footnote{For the name see the index; it is written \textit{bu-za-zi} in line 3 of the envelope.}"
    return rf"""\subsection*{{Text {number} -- {label}: A letter about tin}}
A well preserved tablet of 5 by 4 cm.\par\smallskip\noindent {source}\par\medskip
\noindent {_ranged(sentences, lines, "(%s)")}{note}\par\medskip {random.choice(_COMMENTS)}
"""


def table(number, label, sentences, lines, random):
    lines = list(chain(*lines))
    targets = _shared_out(" ".join(target for _, target in sentences), len(lines))
    rows = (
        rf"\noindent\makebox[9mm][l]{{{'rev.' * (n == 7)}}}\makebox[5mm][r]{{{n}}}\hspace{{2mm}}\parbox[t]{{50mm}}"
        rf"{{\raggedright {source_tex(source)}\strut}}\hspace{{4mm}}"
        rf"\parbox[t]{{50mm}}{{\raggedright {prose_tex(target)}\strut}}\par"
        for n, (source, target) in enumerate(zip(lines, targets, strict=True), 1)
    )
    return rf"\begin{{center}}{label} (Plate {number})\end{{center}}{''.join(rows)}\medskip {random.choice(_COMMENTS)}"


def interlinear(number, label, sentences, lines, random):
    lines = list(chain(*lines))
    targets = _shared_out(" ".join(target for _, target in sentences), len(lines))
    rows = (
        rf"\noindent\makebox[8mm][l]{{{n}.}}{source_tex(source)}\par"
        rf"\noindent\hspace*{{12mm}}{{\small {prose_tex(target)}}}\par"
        for n, (source, target) in enumerate(zip(lines, targets, strict=True), 1)
    )
    notes = r"\medskip\noindent\textbf{Notes}\par He is unknown."
    return rf"\subsubsection*{{{number}. A debt note ({label})}}{''.join(rows)}{notes}"


def turkish(number, label, sentences, lines, random):
    rows = (
        rf"\noindent\makebox[12mm][l]{{{ {1: 'Ö.y.', 6: 'K.', 8: 'A.y.'}.get(n, '') }}}"
        rf"\makebox[8mm][l]{{{f'{n}.' * (n == 1 or n % 5 == 0)}}}{source_tex(source)}\par"
        for n, source in enumerate(list(chain(*lines)), 1)
    )
    return rf"""\bigskip\noindent\textbf{{No. {number}}}\par\noindent {label}\par\medskip {"".join(rows)}\medskip
{_ranged(sentences, lines, "%s)")}\par St. 2: Bu şahıs başka metinlerde de geçmektedir.\footnote{{Bkz. AKT 3 12.}}
"""


def french(number, label, sentences, lines, random):
    lines = list(chain(*lines))
    rows = [rf"\makebox[7mm][l]{{{n if n % 5 == 0 else ''}}}{source_tex(each)}" for n, each in enumerate(lines, 1)]
    halves = (r"\\".join(part) for part in (rows[: (len(rows) + 1) // 2], rows[(len(rows) + 1) // 2 :]))
    boxes = r"\hfill".join(rf"\parbox[t]{{0.48\textwidth}}{{\raggedright{half}}}" for half in halves)
    return rf"""\subsection*{{{number}. {label}}}\noindent{boxes}\par\medskip\noindent\textit{{Traduction :}}
{prose_tex(" ".join(target for _, target in sentences))}\par\medskip Cette lettre appartient au même dossier.
"""


def typeset(name, layout, tablets, options="10pt"):
    """`tablets` maps each label to its sentence pairs."""
    random, parts = Random(0), []
    for number, (label, sentences) in enumerate(tablets.items(), 1):
        lines = [_in_lines(source.split(), random, 2, 4) for source, _ in sentences]
        parts.append(layout(number, label, sentences, lines, random))
    return compiled(name, "\n\n".join(parts), options)


def compiled(name, body, options="10pt"):
    Path(f"{name}.tex").write_text(_PREAMBLE % options + body + "\n\\end{document}\n", encoding="utf-8")
    result = subprocess.run(["pdflatex", "-interaction=nonstopmode", f"{name}.tex"], capture_output=True, check=False)
    assert result.returncode == 0, result.stdout[-2000:].decode(errors="replace")
    return Path(f"{name}.pdf")
