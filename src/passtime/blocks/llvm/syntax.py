"""Splits a module's text into functions, blocks and instructions, so that it can be put together again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

NAME = r'(?:[-\w.$]+|"[^"]*")'
_LABEL = re.compile(rf"({NAME}):")
_FUNCTION_NAME = re.compile(rf"@({NAME})\(")
_OPCODE = re.compile(rf"\s*(?:%{NAME} = )?(?:(?:must|no)?tail )?(#?\w+)")
_CONTINUATION = re.compile(r" {3,}[^ #]|  \]")
"""`switch`, `invoke`, `callbr` and `landingpad` go on over more lines."""
_STRING = re.compile(r'(?<![%@])"[^"]*"|([%@]"[^"]*")')


@dataclass
class BlockText:
    label: str
    """As an operand has it, without the `%`."""
    heading: str = ""
    instructions: list[str] = field(default_factory=list)


@dataclass
class FunctionText:
    header: str
    blocks: list[BlockText] = field(default_factory=list)

    @property
    def symbol(self) -> str:
        return symbol_in(self.header)

    def __str__(self) -> str:
        lines = (line for block in self.blocks for line in (block.heading, *block.instructions) if line)
        return "\n".join([self.header, *lines, "}"])


def symbol_in(line: str) -> str:
    """The name of the function that a line defines or declares."""
    found = _FUNCTION_NAME.search(line)
    return found[1] if found else ""


def opcode(instruction: str) -> str:
    found = _OPCODE.match(instruction)
    return found[1] if found else ""


def without_strings(text: str) -> str:
    """Inline assembly and attribute values can hold anything. Quoted names are kept."""
    return _STRING.sub(lambda found: found[1] or '""', text) if '"' in text else text


def unquote(name: str) -> str:
    if not name.startswith('"'):
        return name
    raw = name[1:-1].encode(errors="surrogateescape")
    escaped = re.sub(
        rb"\\([0-9A-Fa-f]{2}|\\)", lambda m: m[1] if m[1] == b"\\" else bytes([int(m[1], 16)]), raw
    )
    return escaped.decode(errors="replace")


def parse(text: str) -> Iterator[str | FunctionText]:
    """The module's lines, with each function definition as one item."""
    function = None
    for line in text.split("\n"):
        if function is None and line.startswith("define "):
            function = FunctionText(line)
        elif function is None:
            yield line
        elif line == "}":
            yield function
            function = None
        elif label := _LABEL.match(line):
            function.blocks.append(BlockText(label[1], line))
        elif _CONTINUATION.match(line):
            function.blocks[-1].instructions[-1] += f"\n{line}"
        elif line.strip() and not line.lstrip().startswith(";"):
            if not function.blocks:
                function.blocks.append(BlockText(_implicit_label(function.header)))
            function.blocks[-1].instructions.append(line)


def _implicit_label(header: str) -> str:
    """An entry block without a label takes the number after those of the unnamed parameters."""
    return str(len(re.findall(r" %\d+(?:, |\)(?: |$))", without_strings(header))))
