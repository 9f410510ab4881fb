"""What the resolver asks of a language. These answers are for one whose rules are not built."""

from __future__ import annotations

from typing import NamedTuple

from gitnexus_kit.analysis.meanings import Meaning, Module, Outside, Place, Unknown, unknown
from gitnexus_kit.analysis.project import Project, folder_of, stem_of
from gitnexus_kit.analysis.source_file import SourceFile
from gitnexus_kit.symbols.outline import Definition, Import


class Route(NamedTuple):
    """Where an import leads: to a module, and from there through some of its members."""

    module: Module
    members: tuple[str, ...] = ()


class NoSuchModule(NamedTuple):
    """The import points into the project, at nothing."""

    spelling: str


Destination = Route | NoSuchModule | Outside | Unknown


class Offer(NamedTuple):
    """What one file has under a name."""

    definitions: list[Definition]
    imports: list[Import]
    wildcards: list[Import]  # to be tried when it has neither


class ImportSettings(NamedTuple):
    """All in a manifest that decides where an import leads. Versions and scripts do not."""

    layout: object  # if this changes, any import below the manifest may lead elsewhere
    libraries: dict[str, object]  # by name. Each decides only about the imports that spell it


def name_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Rules:
    manifests: tuple[str, ...] = ()  # patterns of the file names that steer its imports
    members_are_bare = True  # in a type, `save()` can mean `this.save()`
    methods_are_apart = False  # a method and a field of one name never hide each other
    types_are_closed = False  # an object has the members that its type declares, and no others
    types_can_be_partial = False  # one type can be declared in several files
    interfaces_are_implicit = False  # a type fits an interface without naming it
    modules_are_values = False  # so `thing.f()` can reach a function that is no method
    modules_see_outwards = True  # a namespace within a file sees the names around it
    names_start_paths = False  # a receiver of names alone is a module or a type, as in `a::b::f`
    has_extension_functions = False
    has_overloads = False
    libraries_return_their_own = False  # a library's function gives no object of the project's
    class_body_is_scope = False  # a class's body sees its own names, although its methods do not
    later_wildcard_wins = False  # a wildcard import replaces a name that was bound before it
    earlier_base_wins = False  # so a library's base can hide a member of a base after it
    nearest_base_wins = False  # whatever the order in which they are written
    constructors: tuple[str, ...] = ("init", "initialize", "__construct")
    members_of_every_object: tuple[str, ...] = ()

    def __init__(self, project: Project) -> None:
        self.project = project

    def locate(self, place: Place, module: str) -> Destination:
        """Where the module part of an import leads."""
        return unknown()

    def is_required(self, place: Place, module: str) -> bool:
        """Whether a manifest asks for a library that `locate` only assumes."""
        return False

    def is_own_alias(self, place: Place, module: str) -> bool:
        """Whether a manifest says that an import of this spelling leads into the project."""
        return False

    def may_lead_to_unseen(self, place: Place, module: str) -> bool:
        """Whether an import that `locate` cannot follow may reach a file all the same."""
        return False

    def is_dead_alias(self, earlier: Rules, place: Place, module: str) -> bool:
        """Of an import that `locate` cannot explain: whether it has surely lost its file."""
        return False

    def asset_paths(self, place: Place, module: str) -> list[str]:
        """Where a file without code would lie, such as JSON, if this import were of one."""
        return []

    def bound_name(self, file: SourceFile, entry: Import) -> str:
        """The name that an import gives its own file to use; empty if it gives none."""
        return entry.alias or entry.name

    def bound_module(self, entry: Import) -> str:
        """The module that this name stands for, where the import names no member."""
        return entry.module

    def files_of(self, module: Module) -> list[str]:
        return [module.key]

    def may_offer(self, module: Module, path: str, name: str) -> bool:
        """False only if the file need not be parsed to know that it lacks the name."""
        return True

    def offer(self, module: Module, file: SourceFile, name: str) -> Offer:
        """What other files get from this one under a name."""
        return Offer(file.member(module.inner, name), [], [])

    def passes_on(self, entry: Import) -> bool:
        """Whether other files can import what this import brings."""
        return entry.is_reexport

    def wildcard_brings(self, module: Module, name: str) -> bool:
        return True

    def submodule(self, module: Module, name: str) -> Module | None:
        return None

    def surroundings(self, place: Place) -> list[Module]:
        """The modules whose names a file can use without an import, the nearest first."""
        return []

    def undeclared(self, place: Place, name: str) -> Meaning:
        """A name that nothing defines or imports."""
        return unknown(name)

    def absent_from(self, module: Module, name: str) -> Meaning:
        """A name that none of a module's files offers."""
        return unknown(name)

    def may_stand_for_own(self, library_type: Outside) -> bool:
        """Whether any of the project's methods can be called through an object of this type."""
        return False

    def may_extend(self, path: str, name: str) -> bool:
        """Whether this file may have an extension function of this name."""
        return self.project.may_hold(path, name)

    def has_unimported_extension(self, name: str) -> bool:
        """Whether one of this name may be visible through something that no source file shows."""
        return False

    def is_partial(self, type_path: str) -> bool:
        """Whether a type in this file may be declared in others too."""
        return False

    def files_with_members(self, type_path: str) -> list[str]:
        """The files that can add members to a type that is declared in this one."""
        return [type_path]

    def imported_files(self, module: Module) -> list[str]:
        """The files that a graph links an import of this module to."""
        return self.files_of(module)

    def module_words(self, path: str) -> set[str]:
        """Words of which an import of this file must hold one."""
        return {stem_of(path)}

    def importers_name_the_file(self, path: str) -> bool:
        """Whether a file that takes a name from this one holds one of its `module_words`."""
        return False

    def wordless_importers(self, path: str) -> list[str]:
        """The files that may import this one without holding any of its `module_words`."""
        return []

    def import_settings(self, manifest: str) -> ImportSettings:
        """It must hold each key that `locate` reads, or a change to that key goes unnoticed."""
        return ImportSettings(self.project.content(manifest), {})

    def steered_folders(self, manifest: str) -> set[str]:
        """Any import below these may depend on this manifest."""
        return {folder_of(manifest)}

    def manifest_words(self, path: str) -> set[str]:
        """Words by which files outside a manifest's folder import what it describes."""
        return set()
