"""A compiler from arithmetic in Polish notation to stack code, with timers.

passtime run -- python calculator.py 2000
"""

import sys
from collections.abc import Iterator

import passtime

Node = int | str | tuple[str, "Node", "Node"]


def expression(seed: int, depth: int) -> str:
    if not depth:
        return "x0123"[seed % 5]
    left, right = (expression((seed * 31 + side) % 1009, depth - 1) for side in (1, 8))
    return "+*"[seed % 3 == 0] + left + right


def parse(tokens: Iterator[str]) -> Node:
    token = next(tokens)
    if token in "+*":
        return token, parse(tokens), parse(tokens)
    return token if token == "x" else int(token)


def fold(node: Node) -> Node:
    if not isinstance(node, tuple):
        return node
    operator, left, right = node[0], fold(node[1]), fold(node[2])
    if isinstance(left, int) and isinstance(right, int):
        passtime.count("constants folded")
        return (left + right if operator == "+" else left * right) % 256
    return operator, left, right


def simplify(node: Node) -> Node:
    if not isinstance(node, tuple):
        return node
    operator, left, right = node[0], simplify(node[1]), simplify(node[2])
    neutral = 0 if operator == "+" else 1
    return right if left == neutral else left if right == neutral else (operator, left, right)


def emit(node: Node) -> list[str]:
    return [*emit(node[1]), *emit(node[2]), node[0]] if isinstance(node, tuple) else [f"push {node}"]


def compile_function(name: str, source: str) -> list[str]:
    with passtime.timer("parse", subject=name):
        tree = parse(iter(source))
    for optimise in (fold, simplify):
        with passtime.timer(optimise.__name__, subject=name):
            tree = optimise(tree)
    with passtime.timer("emit", subject=name):
        return emit(tree)


def main() -> None:
    with passtime.timer("generate"):
        sources = [expression(seed, 8) for seed in range(int(sys.argv[1]))]
    print(sum(len(compile_function(f"f{n}", source)) for n, source in enumerate(sources)), "instructions")


if __name__ == "__main__":
    main()
