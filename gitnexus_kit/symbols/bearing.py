"""Which effects of the drift bear on one question."""

from __future__ import annotations

from gitnexus_kit.model import GraphCall
from gitnexus_kit.symbols.effects import DefinitionChange, Effects, LinkChange
from gitnexus_kit.symbols.graph import TYPE_KINDS, IndexedGraph, Link, Node, file_node, node_of
from gitnexus_kit.text import is_test, squash

Found = tuple[list[DefinitionChange], list[LinkChange]]
_WHOLE_PATH = 10  # links that a path or a statement is taken to follow
_MOST_LABELLED = 100
_FILLERS = {"a", "an", "and", "for", "how", "i", "in", "of", "on", "or", "th", "to", "with"}


class Bearing:
    def __init__(self, call: GraphCall, effects: Effects, graph: IndexedGraph) -> None:
        self._call, self._effects, self._graph = call, effects, graph
        self._lost = {link[1:4] for link in effects.links if link[0] == "-"}
        self._at: dict[tuple[Node, bool], list[LinkChange]] = {}
        for link in effects.links:
            self._at.setdefault((link[3], True), []).append(link)
            self._at.setdefault((link[2], False), []).append(link)
        self._types: dict[Node, str] = {}
        self.asked = self._asked_about()

    def neighbours(self) -> Found:
        members = [
            one
            for one in self._effects.definitions
            if one[0] in ("added", "removed")
            and any(
                (one[1][0], one[2].split(".")[-2:-1]) == (node[0], [node[1]])
                for node in self._types
            )
        ]
        links = [
            link
            for inward in (True, False)
            for node in self._starts()
            for link in self._at.get((node, inward), ())
        ]
        return [*self._own(), *members], list(dict.fromkeys(links))

    def reach(self) -> Found:
        """The links that change which symbols lie at which depth, and those that lead on."""
        links = [link for inward in self._call.directions for link in self._reach(inward)]
        return [one for one in self._own() if one[0] in ("added", "removed")], links

    def paths(self) -> Found:
        """All that a walk from the named symbols could meet, the code of each step included."""
        met: set[Node] = set()
        for inward in (True, False):
            met |= self._depths(self._starts(), inward, _WHOLE_PATH, now=False).keys()
        definitions = [one for one in self._effects.definitions if one[1] in met]
        return definitions, [link for link in self._effects.links if met & {link[2], link[3]}]

    def search(self) -> Found:
        """The new and removed definitions for free text, the best match first."""
        call = self._call
        wanted = {stem for word in (*call.symbols, *call.words) for stem in _stems(word)}
        scored = [
            (len(wanted & _stems(one[1][1])) + (one[1][0] in call.files), one)
            for one in self._effects.definitions
            if one[0] in ("added", "removed")
        ]
        return [one for score, one in sorted(scored, key=lambda pair: -pair[0]) if score], []

    def labels(self, links: list[LinkChange]) -> dict[Node, str]:
        """With its class, each end whose file defines the name more than once."""
        found = {}
        for node in {end for link in links[:_MOST_LABELLED] for end in link[2:4] if end[1]}:
            is_shared = sum(one.path == node[0] for one in self._graph.defined(node[1])) > 1
            if is_shared and (owner := self._graph.owner_of(node)):
                found[node] = f"{owner.name}.{node[1]}"
        return found

    def _own(self) -> list[DefinitionChange]:
        return [one for one in self._effects.definitions if one[1] in self.asked]

    def _asked_about(self) -> set[Node]:
        call, changed = self._call, self._effects.definitions
        tails = tuple(f"/{given}" for given in call.files)
        names = (*call.targets, *call.symbols) if call.shape == "paths" else call.targets
        kinds = {node_of(d): d.kind for name in names for d in self._graph.defined(name)}
        kinds = {**{one[1]: one[3] for one in changed if one[1][1] in names}, **kinds}
        if not names or (call.shape == "paths" and tails):
            known = (*self._graph.files_named_by(call.files), *self._effects.edited)
            for path in {path for path in known if f"/{path}".endswith(tails)}:
                kinds.update(dict.fromkeys(self._graph.nodes_in(path), ""))
                kinds.update((one[1], "") for one in changed if one[1][0] == path)
        elif picked := [node for node in kinds if f"/{node[0]}".endswith(tails)]:
            kinds = {node: kinds[node] for node in picked}
        if not kinds:  # such as the id src_auth_login
            ids = [squash(name) for name in names]
            ends = {node for link in self._effects.links for node in link[2:4]}
            for node in {*ends, *(one[1] for one in changed)}:
                stem = node[0].rpartition("/")[2].rpartition(".")[0]
                if node[1] and any(each.endswith(squash(stem + node[1])) for each in ids):
                    kinds[node] = ""
        self._types = {node: kind for node, kind in kinds.items() if kind in TYPE_KINDS}
        links = () if self._effects.has_table else self._effects.links
        return {*kinds, *(node for link in links for node in link[2:4] if node[1] in names)}

    def _starts(self) -> set[Node]:
        """A class is answered with its constructors."""
        made = {
            node
            for path, name, _ in self._types
            for node in (*self._graph.nodes_in(path), *(d[1] for d in self._effects.definitions))
            if node[0] == path and node[1] in (name, "constructor")
        }
        return self.asked | made

    def _reach(self, inward: bool) -> list[LinkChange]:
        starts, depth = self._starts(), self._call.depth
        if inward:  # and its impact with the files that import its own
            classes = (node for node, kind in self._types.items() if kind in ("class", "interface"))
            starts |= {file_node(node[0]) for node in classes}
        if not self._effects.links:
            return []
        old, new = (self._depths(starts, inward, depth, now) for now in (False, True))
        found = []
        for depths, other, sign in ((new, old, "+"), (old, new, "-")):
            for near, level in depths.items():
                for link in self._at.get((near, inward), ()) if level < depth else ():
                    far = link[2] if inward else link[3]
                    is_news = depths.get(far) == level + 1 != other.get(far)
                    is_direct = level == 0 and far not in other
                    if link[0] == sign and (is_news or is_direct):
                        found.append((level, link))
        for near, level in new.items():
            if 0 < level < depth and near not in old:
                for held in self._step(near, inward, now=False):
                    far = held[1] if inward else held[2]
                    if far not in old and new.get(far) == level + 1:
                        found.append((level, ("=", *held, 0)))
        return [link for _, link in sorted(found, key=lambda pair: pair[0])]

    def _depths(self, starts: set[Node], inward: bool, most: int, now: bool) -> dict[Node, int]:
        depths, level = dict.fromkeys(starts, 0), starts
        for depth in range(1, most + 1):
            links = (link for node in level for link in self._step(node, inward, now))
            ends = (source if inward else target for _, source, target in links)
            level = {node for node in ends if node not in depths}
            if not self._call.with_tests:
                level = {node for node in level if not is_test(node[0])}
            depths.update(dict.fromkeys(level, depth))
        return depths

    def _step(self, node: Node, inward: bool, now: bool) -> list[Link]:
        held = self._graph.links(node, inward)
        changes = self._at.get((node, inward), ())
        if not now:
            return held + [
                link[1:4] for link in changes if link[0] == "-" and link[1:4] not in held
            ]
        kept = [link for link in held if link not in self._lost] if changes else held
        return kept + [link[1:4] for link in changes if link[0] == "+"]


def _stems(name: str) -> set[str]:
    """`parseHTTPHeaders` gives parse, http and header, cut short so that word forms match."""
    spaced = []
    for before, char, after in zip(f" {name}", name, f"{name[1:]} ", strict=False):
        starts_word = char.isupper() and (not before.isupper() or after.islower())
        spaced.append(" " if not char.isalnum() else f" {char}" if starts_word else char)
    words = "".join(spaced).lower().split()
    stems = {word.removesuffix("ing").removesuffix("ed").rstrip("es")[:6] or word for word in words}
    return stems - _FILLERS
