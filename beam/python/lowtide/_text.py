"""Text on its way into C++."""


def printable(text: str) -> str:
    """Without the lone surrogates that stand for bytes which are not UTF-8."""
    return text.encode(errors="backslashreplace").decode()
