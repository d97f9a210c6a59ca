"""The numbers of clauses and list items, which word processors compute and do not store."""

SYMBOLS = ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i")
ROMAN = dict(zip(SYMBOLS, (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), strict=True))


def spelled(number: int, style: str) -> str:
    """`style` is how the first item is written: 1, 01, a, A, i or I."""
    if style in ("a", "A") and 0 < number < 1000:
        return chr(ord(style) + (number - 1) % 26) * ((number - 1) // 26 + 1)
    if style in ("i", "I") and 0 < number < 4000:
        letters = ""
        for symbol, worth in ROMAN.items():
            times, number = divmod(number, worth)
            letters += symbol * times
        return letters.upper() if style == "I" else letters
    return str(number).zfill(len(style))
