"""Python values as C source."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from string import Template

_LONGEST_WORD = 40


def fill(template: str, name: str, **parts: object) -> str:
    """`${arf}` is the prefix of functions and types, and `${ARF}` that of constants."""
    return Template(template).substitute(parts, arf=name, ARF=name.upper())


def string(text: str) -> str:
    """A literal of the text's UTF-8 bytes. It holds no trigraph, and nothing that looks like a comment."""
    return (
        '"' + re.sub(rb"[^\w .,:=<>+-]", lambda byte: b"\\%03o" % ord(byte[0]), text.encode()).decode() + '"'
    )


def double(number: float) -> str:
    return repr(number).replace("inf", "INFINITY")


def items(values: Iterable[object]) -> str:
    """The inside of an initialiser, an item to a line."""
    return "\n".join(f"    {value}," for value in values)


def defines(prefix: str, values: Mapping[str, object]) -> str:
    return "\n".join(f"#define {prefix.upper()}_{key} {value}" for key, value in values.items())


def enumerators(prefix: str, texts: Sequence[str]) -> str:
    """A name for each text's index: its letters and digits, or the index if those do not tell it apart."""
    words = ["_".join(re.findall("[A-Za-z0-9]+", text))[:_LONGEST_WORD].upper() for text in texts]
    counts = Counter(words)
    usable = {word for word in words if counts[word] == 1 and re.match(r"(?!INDEX_\d+$)[A-Z]", word)}
    names = (word if word in usable else f"INDEX_{index}" for index, word in enumerate(words))
    return items(f"{prefix.upper()}_{name} = {index}" for index, name in enumerate(names))
