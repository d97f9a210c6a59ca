"""The numbers of clauses and list items, which word processors compute and do not store."""

ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}  # fmt: skip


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
