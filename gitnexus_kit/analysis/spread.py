"""How far a change spreads: which uses, in which files, may lead somewhere else after it.

A name is *changed* when it may mean something else: a definition came or went, an import was
redirected, or a variable holds another type. Each file that holds such a name is read, and can
pass the change on under a name of its own, until no name is new.

A name whose *contract* has changed means what it meant, but asks something else of its callers or
its subtypes. The files that hold such a name are read last, with what is left of the limit.
"""

from __future__ import annotations

import re
from collections import defaultdict

from gitnexus_kit.analysis import rules as all_rules
from gitnexus_kit.analysis import search
from gitnexus_kit.analysis.bystanders import Bystanders, Sought
from gitnexus_kit.analysis.change_set import ChangeSet
from gitnexus_kit.analysis.dependents import Dependents
from gitnexus_kit.analysis.file_change import FileChange
from gitnexus_kit.analysis.meanings import Instance, Meaning, Module, Role, Symbol
from gitnexus_kit.analysis.project import Unparsed
from gitnexus_kit.analysis.reached import Reached, ReachedFile
from gitnexus_kit.analysis.resolver import Resolver
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.expression import names_in
from gitnexus_kit.symbols.languages import family_of
from gitnexus_kit.symbols.mentions import As
from gitnexus_kit.symbols.outline import Definition, Import

_WORD = re.compile(r"[\w$-]+")


class Spread(Reached):
    def __init__(self, changes: ChangeSet, most_files: int) -> None:
        """`most_files` limits the unchanged files that are parsed."""
        super().__init__()
        self.unsearched_names: set[str] = set()  # changed, but in more files than the limit allows
        self.unparsed: dict[str, Unparsed] = {}  # unchanged files that may hold a changed name
        self.unexplained_manifests: list[str] = []
        self.files_left = most_files
        families = {family_of(path) for path in changes.files}
        families.update(map(all_rules.family_steered_by, changes.manifests))
        for family in sorted(families):
            _InFamily(self, changes, family).run()

    @property
    def has_met_limit(self) -> bool:
        return bool(self.unsearched_names or self.unexplained_manifests) or self.files_left <= 0


class _InFamily:
    def __init__(self, spread: Spread, changes: ChangeSet, family: str) -> None:
        self._spread, self._changes, self._family = spread, changes, family
        self._rules = changes.after.evaluator_of(family).rules
        self._files: dict[str, ReachedFile] = {}
        self._shared_names: set[str] = set()
        self._module_words: set[str] = set()  # of files whose importers are in question
        # By each word to search for: words of which a file must hold one as well, if any.
        self._wanted: dict[Sought, set[str]] = {}
        self._searched: set[Sought] = set()
        self._parsed = set(changes.files)
        self._bystanders = Bystanders(changes, family)
        self._settled: set[tuple[str, Definition | Import]] = set()
        self._dependents = Dependents(changes, family)

    def run(self) -> None:
        for path, change in self._changes.files.items():
            if family_of(path) == self._family:
                self._start_from(self._reach(change))
        for path in self._changes.manifests:
            if all_rules.family_steered_by(path) == self._family:
                self._start_from_manifest(path)
        progress = None
        while self._wanted or progress != (len(self._settled), len(self._files)):
            progress = (len(self._settled), len(self._files))
            self._search()
            for file in list(self._files.values()):
                self._pass_on(file)
            for path in self._bystanders.take_drawn_in():
                self._read(path)
        spread = self._spread
        spread.files.update(self._files)
        spread.files_left -= self._dependents.read(self._files.keys(), spread.files_left)
        spread.contract_names |= self._dependents.names
        spread.dependents |= self._dependents.files
        spread.unparsed |= self._dependents.unparsed

    def _reach(self, change: FileChange) -> ReachedFile:
        if change.path not in self._files:
            unchanged = self._bystanders.unchanged_in[change.path]
            self._files[change.path] = ReachedFile(change, self._shared_names, unchanged)
        return self._files[change.path]

    def _start_from(self, file: ReachedFile) -> None:
        change = file.change
        if change.is_added or change.is_removed:
            self._question_importers(change.path)
        before, after = _traits(change.before), _traits(change.after)
        for qualified in before.keys() | after.keys():
            if before.get(qualified) == after.get(qualified):
                continue
            old, new = change.before.qualified(qualified), change.after.qualified(qualified)
            definition = (new or old)[0]
            file.own_names.add(definition.name)
            if _shapes(old) != _shapes(new):
                self._share_definition(file, definition, is_new=not old)
            self._settle_definition(file, definition)
        listed = set(change.before.outline.listed_names) ^ set(change.after.outline.listed_names)
        for name in listed:
            self._share(file, name)
        for entry in change.changed_imports:
            self._settle_import(file, entry)
        if change.before.outline.package != change.after.outline.package and not (
            change.is_added or change.is_removed
        ):
            file.is_all_in_question = True
            for definition in change.after.outline.definitions:
                self._share_definition(file, definition)

    def _start_from_manifest(self, path: str) -> None:
        sides = (self._changes.before, self._changes.after)
        old, new = (side.evaluator_of(self._family).rules.import_settings(path) for side in sides)
        for name in old.libraries.keys() | new.libraries.keys():
            if old.libraries.get(name) != new.libraries.get(name):
                self._question_imports_of(name)
        if old.layout == new.layout:
            return
        # Any import below it may lead elsewhere, and any that names what it describes.
        steered: set[str] = set()
        for folder in self._rules.steered_folders(path):
            steered.update(self._changes.after.project.files_below(folder))
        below = sorted(other for other in steered if family_of(other) == self._family)
        for side in sides:
            for name in side.evaluator_of(self._family).rules.manifest_words(path):
                self._question_imports_of(name)
        if not self._question_all_imports(below):
            self._spread.unexplained_manifests.append(path)

    def _question_imports_of(self, package: str) -> None:
        self._want(Sought(package, As.IMPORT))
        self._module_words.update(_WORD.findall(package))

    def _question_all_imports(self, paths: list[str]) -> bool:
        """False if these files are too many."""
        if not self._parse(paths):
            return False
        for path in paths:
            self._read(path)
            if file := self._files.get(path):
                for entry in file.change.after.outline.imports:
                    self._settle_import(file, entry._replace(line=0))
        return True

    def _want(self, sought: Sought, beside: set[str] | None = None) -> None:
        """With `beside`, only the files that hold one of those words as well."""
        sought = sought._replace(how=search.narrowest(self._family, sought.how))
        if sought in self._searched:
            return
        if beside is None:
            self._wanted[sought] = set()
        elif self._wanted.get(sought) != set():
            self._wanted.setdefault(sought, set()).update(beside)

    def _search(self) -> None:
        wanted, self._wanted = self._wanted, {}
        companions = {Sought(word, As.TEXT) for words in wanted.values() for word in words}
        holders = self._holders(wanted.keys() | companions)
        candidates = {}
        for sought, others in wanted.items():
            candidates[sought] = holders[sought]
            if others:
                beside = set().union(*(holders[Sought(other, As.TEXT)] for other in others))
                candidates[sought] = holders[sought] & beside
            else:
                self._searched.add(sought)
        for sought in sorted(candidates, key=lambda each: (len(candidates[each]), each)):
            paths = sorted(candidates[sought] - self._changes.files.keys())
            if not self._parse(paths):
                self._spread.unsearched_names.add(sought.word)
                continue
            for path in paths:
                file = self._changes.after.project.source(path)
                is_whole = file and path not in self._changes.not_compared
                if not (file and is_whole and self._bystanders.admit(file, sought)):
                    self._read(path)

    def _holders(self, wanted: set[Sought]) -> dict[Sought, set[str]]:
        holders = {}
        for how in {sought.how for sought in wanted}:
            words = {sought.word for sought in wanted if sought.how is how}
            found = search.holders_of(self._changes.after.project, self._family, words, how=how)
            self._spread.unparsed.update(found.unreadable)
            for word in words:
                holders[Sought(word, how)] = set(found.by_word.get(word, ()))
        return holders

    def _parse(self, paths: list[str]) -> bool:
        """All of them, or none if that would pass the limit."""
        new = set(paths) - self._parsed - self._changes.not_compared.keys()
        if len(new) > self._spread.files_left:
            return False
        self._spread.files_left -= len(new)
        self._parsed |= new
        self._changes.after.project.parse(new)
        return True

    def _read(self, path: str) -> None:
        changes = self._changes
        if change := changes.file(path):
            self._reach(change)
        elif path in changes.not_compared:
            self._spread.unparsed[path] = changes.not_compared[path].cause
        elif isinstance(cause := changes.after.project.parsed(path), Unparsed):
            self._spread.unparsed[path] = cause

    def _pass_on(self, file: ReachedFile) -> None:
        outline = file.change.after.outline
        for entry in outline.imports:
            names_module = not self._module_words.isdisjoint(_WORD.findall(entry.module))
            names_module = names_module or entry.name in self._module_words
            last_part = entry.module.rpartition(".")[2]  # as in `import static a.Tools.*`
            if names_module or file.is_changed(entry.name, last_part):
                self._settle_import(file, entry._replace(line=0))
        for definition in (*outline.definitions, *outline.fields):
            depends_on = [name for base in definition.bases for name in names_in(base)]
            depends_on += names_in(definition.value)
            if depends_on and file.is_changed(*depends_on):
                self._settle_definition(file, definition)

    def _settle_import(self, file: ReachedFile, entry: Import) -> None:
        change = file.change
        if (change.path, entry) in self._settled:
            return
        self._settled.add((change.path, entry))
        file.imports_in_question.add(entry)
        file.own_names.add(self._rules.bound_name(change.after, entry._replace(is_reexport=False)))
        before = _imported(self._changes.before, change.before, entry)
        after = _imported(self._changes.after, change.after, entry)
        if before == after:
            return
        if entry.is_wildcard:
            file.is_all_in_question = True
        if not self._rules.passes_on(entry):
            return
        if not entry.is_wildcard:
            name = entry.alias or self._rules.bound_name(change.after, entry) or entry.name
            self._share(file, name, is_new=before is None)
            return
        for resolver, module in ((self._changes.before, before), (self._changes.after, after)):
            for name in _names_offered(resolver, self._family, module):
                self._share(file, name)

    def _settle_definition(self, file: ReachedFile, definition: Definition) -> None:
        """For one that is on both sides: whether it holds, returns or inherits something else."""
        path = file.change.path
        if (path, definition) in self._settled:
            return
        self._settled.add((path, definition))
        sides = (file.change.before, file.change.after)
        if not all(side.qualified(definition.qualified) for side in sides):
            return
        symbol = Symbol.of(path, definition)
        before = self._changes.before.evaluator_of(self._family)
        after = self._changes.after.evaluator_of(self._family)
        if _in_project(before.held_by(symbol)) != _in_project(after.held_by(symbol)):
            file.own_names.add(definition.name)
            self._share_definition(file, definition)
        if not definition.kind.is_type:
            return
        old, new = before.members.ancestry(symbol).types, after.members.ancestry(symbol).types
        if old != new:
            self._share_definition(file, definition)
            for evaluator, ancestors in ((before, old), (after, new)):
                # If only their order differs, a member of any of them may now hide another.
                for ancestor in set(ancestors) & (set(old) ^ set(new) or set(old)):
                    for name in evaluator.members.names_in(ancestor):
                        self._share_member(file, name)

    def _share_definition(
        self, file: ReachedFile, definition: Definition, is_new: bool = False
    ) -> None:
        change = file.change
        if change.after.is_local(definition) or change.before.is_local(definition):
            return
        owners = [side.qualified(definition.owner) for side in (change.before, change.after)]
        is_in_type = any(owner.kind.is_type for side in owners for owner in side)
        if is_in_type and not all(owners):
            return  # its type came or went, and is the only way to it
        if definition.name in self._rules.constructors:
            self._share(file, definition.owner.rpartition(".")[2])
        elif definition.owner:
            self._share_member(file, definition.name)
        elif self._is_offered(change, definition.name):
            self._share(file, definition.name, is_new)

    def _is_offered(self, change: FileChange, name: str) -> bool:
        if not self._rules.modules_are_values:
            return True
        module = Module(change.path)
        sides = (change.before, change.after)
        return any(self._rules.offer(module, side, name).definitions for side in sides)

    def _share_member(self, file: ReachedFile, name: str) -> None:
        is_called_implicitly = name.startswith("__") and name.endswith("__")
        if not is_called_implicitly and name not in self._rules.constructors:
            self._share(file, name, is_member=True)

    def _share(
        self, file: ReachedFile, name: str, is_new: bool = False, is_member: bool = False
    ) -> None:
        """Other files may now mean something else by a name that this file offers."""
        path = file.change.path
        self._bystanders.add_origin(path)
        if name in ("default", "exports") and self._family == "javascript":
            self._question_importers(path)
            return
        self._shared_names.add(name)
        file.passed_on.add(name)
        if is_member:
            self._want(Sought(name, As.MEMBER))
            self._want(Sought(name, As.IMPORT))
        # What is new matters only to code that already asked this very file for it.
        elif is_new and self._rules.importers_name_the_file(path):
            self._want(Sought(name, As.NAME), beside=self._rules.module_words(path))
        else:
            self._want(Sought(name, As.NAME))

    def _question_importers(self, path: str) -> None:
        self._bystanders.add_origin(path)
        if not self._question_all_imports(self._rules.wordless_importers(path)):
            self._spread.unsearched_names.update(self._rules.module_words(path))
        for word in self._rules.module_words(path) - {""}:
            self._module_words.add(word)
            self._want(Sought(word, As.IMPORT))


def _traits(file: SourceFile) -> dict[str, set[object]]:
    """By qualified name: all that decides where a use of it, or through it, leads."""
    traits: dict[str, set[object]] = defaultdict(set)
    for definition in (*file.outline.definitions, *file.outline.fields):
        if not definition.kind.only_groups:
            shape = frozenset(_shapes([definition]))
            traits[definition.qualified].add((shape, definition.bases, definition.value))
    return traits


def _shapes(overloads: list[Definition]) -> set[object]:
    return {(each.kind, each.is_exported, each.extends) for each in overloads}


def _imported(resolver: Resolver, file: SourceFile, entry: Import) -> Meaning | None:
    """None if this side lacks the import, or if it leads to nothing of the project's."""
    if not any(other._replace(line=0) == entry for other in file.outline.imports):
        return None
    return _in_project(resolver.evaluator_for(file.path).names.imported(file, entry, Role.VALUE))


def _in_project(meaning: Meaning) -> Meaning | None:
    return meaning if isinstance(meaning, Symbol | Instance | Module) else None


def _names_offered(resolver: Resolver, family: str, source: Meaning | None) -> set[str]:
    """At least all that a wildcard import of a module brings."""
    evaluator = resolver.evaluator_of(family)
    names: set[str] = set()
    waiting, seen = [source], set()
    while waiting:
        module = waiting.pop()
        if not isinstance(module, Module) or module in seen:
            continue
        seen.add(module)
        for path in evaluator.rules.files_of(module):
            if file := resolver.project.source(path):
                for definition in file.outline.definitions:
                    if definition.owner in (module.inner, module.key):  # C# writes its namespace
                        names.add(definition.name)
                for entry in filter(evaluator.rules.passes_on, file.outline.imports):
                    names.add(entry.alias or entry.name)
                    if entry.is_wildcard:
                        waiting.append(evaluator.names.imported(file, entry, Role.VALUE))
    return names - {"", "default"}
