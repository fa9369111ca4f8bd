"""What two spellings of one name have in common."""

import re
from decimal import Decimal, InvalidOperation


def plain(text: str) -> str:
    """Equal for texts that differ in spelling only, as "Control" and "control", or "7", "07" and "7.0"."""
    try:
        number = Decimal(text.replace("−", "-").replace(",", "."))
    except InvalidOperation:
        unpadded = re.sub(r"(?<![\d.,])0+(?=\d)", "", text.casefold())
        # A sign at an end, as in "CS-", is no separator. Between digits, a separator cannot be left out.
        parted = re.sub(r"(?<=\d)[\s_-]+(?=\d)", "/", unpadded)
        return re.sub(r"(?<=\w)[\s_-]+(?=\w)", "", parted)
    return (
        str(number.normalize() + 0) if number.is_finite() and abs(number.adjusted()) < 28 else text.casefold()
    )
