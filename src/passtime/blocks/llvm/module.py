"""What the planner needs to know of a module's functions."""

import hashlib
import re
from collections.abc import Callable, Iterator
from functools import partial

from passtime.blocks.graph import Block
from passtime.blocks.llvm.debug_info import DebugInfo
from passtime.blocks.llvm.syntax import (
    NAME,
    BlockText,
    FunctionText,
    opcode,
    parse,
    symbol_in,
    unquote,
    without_strings,
)
from passtime.blocks.unit import Function

_GROUP = re.compile(r"attributes (#\d+) = \{(.*)\}")
_TARGET = re.compile(rf"label %({NAME})")
_CALLEE = re.compile(rf"([%@]{NAME})\(")
_METADATA = re.compile(r"(, ![\w.]+ !\d+)+$| #\d+(?=,|$)", re.MULTILINE)
_WEIGHTS = re.compile(r'(!\d+) = !\{!"branch_weights", (?:!"expected", )?(.*)\}')
_NOT_CODE = re.compile(r"\s*#dbg_|\s*uselistorder|.*@llvm\.(dbg|lifetime|experimental\.noalias)\.")
_RARELY = 0.01
_NEVER_EXITS = ("willreturn", "memory(none)", "memory(read)", "readnone", "readonly")
"""`exit`, `fork` and `longjmp` all count as writing memory."""


class Module:
    def __init__(self, text: str) -> None:
        self.items = list(parse(text))
        lines = [item for item in self.items if isinstance(item, str)]
        self._debug_info = DebugInfo(lines)
        self._groups = {m[1]: set(without_strings(m[2]).split()) for m in map(_GROUP.match, lines) if m}
        self._weights = {m[1]: re.findall(r"i32 (-?\d+)", m[2]) for m in map(_WEIGHTS.match, lines) if m}
        headers = [line for line in lines if line.startswith("declare ")]
        headers += [item.header for item in self.items if isinstance(item, FunctionText)]
        self._of_functions = {f"@{symbol_in(header)}": self._attributes(header) for header in headers}

    def functions(self) -> Iterator[FunctionText]:
        """Those that can have counters. A naked one has no frame, and the others are not emitted."""
        for item in self.items:
            if isinstance(item, str) or " available_externally " in item.header.partition("@")[0]:
                continue
            if "naked" not in self._of_functions[f"@{item.symbol}"]:
                yield item

    def describe(
        self, function: FunctionText, name: str, source: str | None, survives_kill: bool = True
    ) -> Function:
        """`source` is the module's own file, which tells apart functions that have no debug information."""
        indices = {block.label: index for index, block in enumerate(function.blocks)}
        can_recurse = "norecurse" not in self._of_functions[f"@{function.symbol}"]
        may_leave = partial(self._may_not_return, can_recurse=can_recurse, survives_kill=survives_kill)
        blocks = [self._describe_block(block, indices, may_leave) for block in function.blocks]
        is_copy = bool(re.search(r" (linkonce|weak)(_odr)? ", function.header.partition("@")[0]))
        place = self._debug_info.place_of(function.header)
        file = place.file if place else None if is_copy else source
        opcodes = " ".join(opcode(text) for block in blocks for text in block.listing)
        home = "" if is_copy else f"{file}:{place.line if place else ''}"
        identity = hashlib.sha256(f"{home} {opcodes}".encode(errors="replace")).hexdigest()[:16]
        likelihoods = self._likelihoods(function, indices)
        return Function(name, blocks, file, place.line if place else None, identity, is_copy, likelihoods)

    def _describe_block(
        self, block: BlockText, indices: dict[str, int], may_leave: Callable[[str], bool]
    ) -> Block:
        code = [text for text in block.instructions if not _NOT_CODE.match(text)]
        return Block(
            unquote(block.label),
            [indices[label] for label in targets(code[-1])],
            [" ".join(_METADATA.sub("", _METADATA.sub("", text)).split()) for text in code],
            [self._debug_info.place_of(text) for text in code],
            may_leave=any(map(may_leave, code)),
            can_split=opcode(code[-1]) in ("br", "switch"),
        )

    def _may_not_return(self, instruction: str, can_recurse: bool, survives_kill: bool) -> bool:
        """A call that returns still counts if it can recurse: a kill would strand a unit in each frame."""
        if opcode(instruction) not in ("call", "invoke"):
            return False
        found = _CALLEE.search(without_strings(instruction))
        callee = found[1] if found else ""
        known = self._attributes(instruction) | self._of_functions.get(callee, set())
        if not survives_kill:
            return "nounwind" not in known or known.isdisjoint(_NEVER_EXITS) or "returns_twice" in known
        is_flat = not can_recurse or known & {"norecurse", "nocallback"} or callee.startswith("@llvm.")
        return not (known >= {"willreturn", "nounwind"} and is_flat) or "returns_twice" in known

    def _attributes(self, text: str) -> set[str]:
        return set().union(
            *(self._groups.get(group, ()) for group in re.findall(r"#\d+", without_strings(text)))
        )

    def _likelihoods(self, function: FunctionText, indices: dict[str, int]) -> list[float]:
        """Errors and exceptions are rare, and so is what the source or a profile says is."""
        likelihoods = [1.0] * len(indices)
        for index, block in enumerate(function.blocks):
            last = block.instructions[-1]
            if opcode(last) == "unreachable" or any(
                opcode(text) == "landingpad" for text in block.instructions
            ):
                likelihoods[index] = _RARELY
            if profile := re.search(r"!prof (!\d+)", last):
                weights = [int(weight) % 2**32 for weight in self._weights.get(profile[1], ())]
                for label, weight in zip(targets(last), weights, strict=False):
                    if weight < _RARELY * max(weights):
                        likelihoods[indices[label]] = _RARELY
        return likelihoods


def targets(terminator: str) -> list[str]:
    return _TARGET.findall(without_strings(terminator))
