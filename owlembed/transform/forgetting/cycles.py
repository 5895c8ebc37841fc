"""Works through a graph of dependencies, cutting the cycles that cannot be resolved."""

from collections.abc import Callable, Iterable

import networkx as nx


def dependencies(roots: Iterable[int], needs: Callable[[int], Iterable[int]]) -> "nx.DiGraph[int]":
    graph: nx.DiGraph[int] = nx.DiGraph()
    queue = sorted(set(roots))
    graph.add_nodes_from(queue)
    for node in queue:
        others = sorted(set(needs(node)))
        queue += [other for other in others if other not in graph]
        graph.add_edges_from((node, other) for other in others)
    return graph


def resolve(
    graph: "nx.DiGraph[int]",
    single: Callable[[int], None],
    cycle: Callable[[list[int]], bool],
    cut: Callable[[int], None],
    preferred: Callable[[int], bool] = lambda _: False,
) -> None:
    """Visit each node after those that it needs. Where `cycle` fails, `cut` its best connected nodes."""
    stack = list(nx.strongly_connected_components(graph))[::-1]
    while stack:
        group = stack.pop()
        if len(group) == 1 and not graph.has_edge(min(group), min(group)):
            single(min(group))
            continue
        part = nx.DiGraph([(a, b) for a in sorted(group) for b in graph[a] if b in group])
        if not cycle(list(nx.dfs_postorder_nodes(part))):
            ranked = sorted(part, key=lambda n: (not preferred(n), -part.in_degree[n] * part.out_degree[n]))
            for node in ranked[: 1 + len(ranked) // 50]:
                cut(node)
                part.remove_node(node)
            stack += list(nx.strongly_connected_components(part))[::-1]
