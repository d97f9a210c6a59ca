"""Which tokens of a recognised line a person should check."""

import re
from collections.abc import Sequence

from contracts.pages import Flag
from domain.reading.readings import Reading, text_of

TOKEN = re.compile(r"[^\W_]+(?:[.,/-][^\W_]+)*")


def flags_of(reading: Reading, others: Sequence[Reading]) -> list[Flag]:
    text = text_of(reading)
    flags = []
    for token in TOKEN.finditer(text):
        start, end = token.span()
        numeric = any(char.isdigit() for char in token[0])
        doubtful = [i for i in range(start, end) if reading[i].confidence < (0.98 if numeric else 0.6)]
        swaps = [text[start:i] + reading[i].rival + text[i + 1 : end] for i in doubtful]
        if numeric and re.search(r"[A-Za-z]", token[0]) and re.search("[O0Il1]", token[0]):
            flags.append(Flag(start=start, end=end, reason="lookalike", priority="high", suggestions=swaps[:3]))
        elif doubtful:
            flags.append(
                Flag(
                    start=start,
                    end=end,
                    reason="low_confidence",
                    priority="high" if numeric else "low",
                    suggestions=swaps[:3],
                    doubtful=doubtful,
                )
            )
    return flags
