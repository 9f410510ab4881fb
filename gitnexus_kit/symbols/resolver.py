"""Which definitions a use of a name leads to in the present code. No types are inferred."""

from __future__ import annotations

from gitnexus_kit.symbols import modules
from gitnexus_kit.symbols.graph import TYPE_KINDS, VALUE_KINDS, IndexedGraph, Node, node_of
from gitnexus_kit.symbols.outline import CALLED, LOCAL, MEMBER, Import, Use
from gitnexus_kit.symbols.source_file import SourceFile
from gitnexus_kit.text import is_test, squash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_OWN_OBJECT = ("self", "this", "cls", "$this", "Self", "static")
_MUST_IMPORT = ("python", "javascript")  # elsewhere a name can come from a file that is not named
_OWN_METHODS_ARE_BARE = ("java", "csharp", "swift", "ruby", "c")
# A call of one of these is mostly a library's.
_EVERYDAY_NAMES = (
    " add append clear close contains copy decode encode equals error extend filter find format "
    "get has index insert isempty items join keys length lower map name next pop push put read "
    "remove replace set size sort split string strip tostring update values write "
)
_CALLABLE = ("function", "method", "constructor")
_MOST_HOPS = 4
_MOST_GUESSES = 3


class Candidate:
    def __init__(self, node: Node, kind: str, owner: str | None, is_local: bool) -> None:
        self.node, self.path, self.kind = node, node[0], kind
        self.is_local = is_local  # to a function, so that no other file can name it
        self.owner = owner  # the type that holds it: empty for none, None if that is not known


class Resolver:
    def __init__(
        self,
        graph: IndexedGraph,
        changed: dict[str, SourceFile],
        unchanged: Callable[[str], SourceFile | None],
    ) -> None:
        self._graph, self._changed, self._unchanged = graph, changed, unchanged
        self._candidates: dict[tuple[str, str], list[Candidate]] = {}
        self._imported: dict[tuple[str, str], list[str]] = {}
        self._ancestors: dict[tuple[str, str], list[str]] = {}
        self._around: dict[tuple[str, str], tuple[set[str], set[str]]] = {}
        self._defining: dict[str, list[SourceFile]] = {}
        self._named: dict[str, list[str]] = {}
        for file in changed.values():
            for name in file.named:
                self._defining.setdefault(name, []).append(file)
            for word in modules.module_words(file.path) if file.new.language else ():
                self._named.setdefault(word, []).append(file.path)

    def targets(self, file: SourceFile, use: Use) -> tuple[list[Candidate], bool]:
        """The likely ones, and whether no other definition of the name is possible."""
        name, _, _, flags, receiver = use
        if flags & LOCAL:
            return [], True
        around = file.holders(use[1], use[2])
        owners = [word for one in around[:1] for word in one.qualified.split(".")[::-1]]
        if not flags & MEMBER:
            return self._bare(file, name, use[1], owners)
        members = [one for one in self.candidates(file, name) if one.owner != ""]
        if receiver in _OWN_OBJECT or receiver == "super":
            own = self._of_types(file, members, owners, skip_own=receiver == "super")
            return (own, True) if own or receiver == "super" else self._guess(file, use, members)
        is_type = any(one.kind in TYPE_KINDS for one in self.candidates(file, receiver))
        if is_type and (found := self._of_types(file, members, [receiver])):
            return found, True
        if "." in receiver or "::" in receiver:
            homes = self.imported_files(file.path, receiver)
            if found := self._exported(file, name, homes, _MOST_HOPS):
                return found, True
        for imported in file.bound.get(receiver, ()):
            inner = modules.joined(file.path, imported.module, imported.name)
            for module in dict.fromkeys((inner, imported.module)):
                if homes := self.imported_files(file.path, module):
                    found = self._exported(file, name, homes, _MOST_HOPS)
                    return (found, True) if found else self._guess(file, use, members)
            if self._graph.table and modules.is_library(file.path, imported.module):
                return [], True
        return self._guess(file, use, members)

    def candidates(self, file: SourceFile, name: str) -> list[Candidate]:
        family = modules.family_of(file.path)
        if (family, name) not in self._candidates:
            found = [
                Candidate(node, one.kind, self.owner_of(node, one.kind), self._is_local(node))
                for one in self._graph.defined(name)
                if (node := node_of(one))[0] not in self._changed
            ]
            for other in self._defining.get(name, ()):
                for one in other.named[name]:
                    if one.kind != "extension" and (own := other.nodes.get(id(one))):
                        holder = other.holders(one.holder, one.name_line)[:1]
                        is_member = one.kind == "method" or any(
                            each.kind in (*TYPE_KINDS, "variable") for each in holder
                        )
                        owner = one.qualified.split(".")[-2:-1] if is_member else []
                        found.append(
                            Candidate(
                                own,
                                one.kind,
                                "".join(owner),
                                any(each.kind in _CALLABLE for each in holder),
                            )
                        )
            self._candidates[family, name] = [
                one for one in found if modules.family_of(one.path) == family
            ]
        return self._candidates[family, name]

    def owner_of(self, node: Node, kind: str = "method") -> str | None:
        around = [
            one.name
            for one in self._graph.outline(node[0])
            if one.kind in TYPE_KINDS and one.start_line < node[2] <= one.end_line
        ]
        return around[-1] if around else None if kind in ("method", "property") else ""

    def _is_local(self, node: Node) -> bool:
        owner = self._graph.owner_of(node)
        return owner is not None and owner.kind in _CALLABLE

    def imported_files(self, importer: str, module: str) -> list[str]:
        def named(word: str) -> set[str]:
            indexed = (p for p in self._graph.files_named(word) if p not in self._changed)
            return {*indexed, *self._named.get(word, ())}

        if (importer, module) not in self._imported:
            found = modules.imported_files(importer, module, named) if module else []
            self._imported[importer, module] = sorted(found)
        return self._imported[importer, module]

    def files_of(self, importer: str, one: Import) -> list[str]:
        """The name in `from package import name` may be a module of its own."""
        inner = modules.joined(importer, one.module, one.name)
        return self.imported_files(importer, inner) or self.imported_files(importer, one.module)

    def ancestors(self, file: SourceFile, name: str) -> list[str]:
        """The type's own name, then those of its bases, the nearest first."""
        key = (modules.family_of(file.path), name)
        if key not in self._ancestors:
            found = self._ancestors[key] = [name]
            for each in found:
                self._graph.spend(1)
                bases = [
                    last_word(base)
                    for other in self._defining.get(each, ())
                    for one in other.named[each]
                    for base in one.bases
                ]
                for type_ in self.candidates(file, each):
                    if type_.path not in self._changed:
                        links = self._graph.links(type_.node, inward=False)
                        bases += [target[1] for kind, _, target in links if kind == "inherits"]
                found += [base for base in dict.fromkeys(bases) if base not in found]
        return self._ancestors[key]

    def _bare(
        self, file: SourceFile, name: str, holder: str, owners: list[str]
    ) -> tuple[list[Candidate], bool]:
        family, every = modules.family_of(file.path), self.candidates(file, name)
        free = [one for one in every if one.kind in TYPE_KINDS or not _is_member(one)]
        if family in _OWN_METHODS_ARE_BARE:
            methods = [one for one in every if one not in free and one.owner != name]
            if own := self._of_types(file, methods, owners):
                return own, True
        visible = {
            file.nodes.get(id(one))
            for one in file.named.get(name, ())
            if not one.holder or f"{holder}.".startswith(f"{one.holder}.")
        }
        if here := [one for one in free if one.node in visible]:
            return here, True
        imports = [one for one in file.bound.get(name, ()) if one.module]
        for imported in imports:
            homes = self.files_of(file.path, imported)
            for wanted in (name, "default") if imported.name == "default" else [imported.name]:
                if found := self._exported(file, wanted or name, homes, _MOST_HOPS):
                    return found, True
        if imports:
            named = [
                candidate
                for one in imports
                for candidate in self.candidates(file, one.name or name)
                if not modules.is_library(file.path, one.module)
                or (not _is_member(candidate) and modules.may_alias(one.module, candidate.path))
            ]
            is_library = all(modules.is_library(file.path, one.module) for one in imports)
            return named[:_MOST_GUESSES], is_library and not named
        others = [one for one in free if one.path != file.path and not one.is_local]
        starred = [p for one in file.bound.get("*", ()) for p in self.files_of(file.path, one)]
        if family in _MUST_IMPORT:
            return self._exported(file, name, starred, _MOST_HOPS), False
        package = [c for c in others if modules.same_package(c.path, file.path)]
        if package or family == "go":
            return package or [c for c in others if c.path in starred], bool(package)
        return [c for c in every if c.path in starred] or others[:_MOST_GUESSES], False

    def _exported(
        self, file: SourceFile, name: str, homes: list[str], hops: int
    ) -> list[Candidate]:
        """What these files give under that name. Re-exports are read only if it matters."""
        every = [one for one in self.candidates(file, name) if not one.is_local]
        free = [one for one in every if not _is_member(one)] or every
        found = [one for one in free if one.path in homes]
        if found or not homes or not hops:
            return found
        is_unique = len({one.path for one in free}) == 1 and name != "default"
        if is_unique and not self._changed.keys() & set(homes):
            return [one for one in free if not _is_member(one)]
        for home in homes[:_MOST_GUESSES]:
            barrel = self._changed.get(home) or self._unchanged(home)
            for one in (*barrel.bound.get(name, ()), *barrel.bound.get("*", ())) if barrel else ():
                wanted = name if one.name in ("", "default") else one.name
                further = self.files_of(home, one) if one.module else [home]
                if found := self._exported(file, wanted, further, hops - 1):
                    return found
        return []

    def _of_types(
        self, file: SourceFile, members: list[Candidate], types: list[str], skip_own: bool = False
    ) -> list[Candidate]:
        """The members of the first of these types that has any, or of its nearest base."""
        for name in types if members else ():
            for ancestor in self.ancestors(file, name)[skip_own:]:
                homes = {one.path for one in self.candidates(file, ancestor)}
                found = [
                    one
                    for one in members
                    if one.owner == ancestor or (one.owner is None and one.path in homes)
                ]
                if found:
                    return [one for one in found if one.path == file.path] or found
        return []

    def _guess(
        self, file: SourceFile, use: Use, members: list[Candidate]
    ) -> tuple[list[Candidate], bool]:
        """For a receiver of unknown type: members of the types that the code has to do with."""
        members = [one for one in members if one.kind != "constructor"]
        if not is_test(file.path):
            members = [one for one in members if not is_test(one.path)]
        if not members:
            return [], False
        variable, (types, homes) = squash(use[4]), self._surroundings(file, use[1])
        linked = self._graph.targets_of(file.path)
        near = [
            one
            for one in members
            if one.owner in types
            or (one.owner is None and one.path in homes)
            or (len(variable) > 2 and squash(one.owner or "").endswith(variable))
        ]
        known = [one for one in members if one.node in linked or one.node[2] < 0]
        if near:
            return list(dict.fromkeys(near + known)), False
        if known or use[0].startswith("__") or f" {use[0].lower()} " in _EVERYDAY_NAMES:
            return known, False
        if len({(one.path, one.owner) for one in members}) <= _MOST_GUESSES:
            return members, False
        types, homes = self._surroundings(file, "")
        return [c for c in members if c.owner in types or (not c.owner and c.path in homes)], False

    def _surroundings(self, file: SourceFile, holder: str) -> tuple[set[str], set[str]]:
        """The types that a definition names, or gets from what it calls; and their files."""
        key = (file.path, holder)
        if key not in self._around:
            uses = [u for u in file.new.uses if f"{holder}.".startswith(f"{u[1]}.") or not holder]
            names, homes = {*holder.split(".")}, {file.path}
            for name, _, _, flags, receiver in uses:
                names.add(name)
                is_plain = not flags & MEMBER or receiver in file.bound or receiver[:1].isupper()
                level = self.candidates(file, name) if flags & CALLED and is_plain else []
                nodes = [one.node for one in level if len(level) <= _MOST_GUESSES]
                for _ in range(2):
                    links = (link for node in nodes for link in self._graph.links(node, False))
                    nodes = [target for kind, _, target in links if kind == "calls"]
                    names.update(node[1] for node in nodes)
            types = {
                ancestor
                for name in names
                if any(one.kind in TYPE_KINDS for one in self.candidates(file, name))
                for ancestor in self.ancestors(file, name)
            }
            homes.update(one.path for name in types for one in self.candidates(file, name))
            self._around[key] = types, homes
        return self._around[key]


def last_word(written: str) -> str:
    """`Base` in `*pkg.Base` and `a::Base(1)`."""
    spaced = "".join(c if c.isalnum() or c in "_$" else " " for c in written.partition("(")[0])
    return "".join(spaced.split()[-1:])


def is_value(candidate: Candidate) -> bool:
    return candidate.kind in VALUE_KINDS


def _is_member(candidate: Candidate) -> bool:
    return candidate.owner != ""
