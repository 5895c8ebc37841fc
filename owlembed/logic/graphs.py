"""Reachability in a directed graph that is given as each node's successors."""

from collections.abc import Iterable, Mapping


def reachable(starts: Iterable[int], successors: Mapping[int, Iterable[int]]) -> set[int]:
    """The starts, and all that they lead to."""
    found = frontier = set(starts)
    while frontier:
        frontier = {successor for node in frontier for successor in successors.get(node, ())} - found
        found |= frontier
    return found
