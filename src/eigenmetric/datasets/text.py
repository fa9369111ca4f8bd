"""Text from bytes, for formats whose content is ASCII but for comments."""

import codecs


def decode(data: bytes) -> str:
    """UTF-8, or UTF-16 after its byte order mark, with "\\n" line ends. Other bytes become U+FFFD."""
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if utf16 else "utf-8-sig", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
