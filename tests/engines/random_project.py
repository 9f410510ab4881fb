"""A small project in four languages, and seeded changes to it."""

from dataclasses import dataclass, field

LANGUAGES = ("py", "ts", "go", "java")
METHODS = ("keep", "fetch", "drop")


@dataclass
class Module:
    """A file with some functions, one class, and a function that makes an object."""

    functions: dict  # by name, its calls: ("call", module, name), or "new" or "make" and a method
    methods: list
    makes: int
    base: int | None = None
    imports: list = field(default_factory=list)  # (module, function, through the hub)
    comments: int = 0


class Package:
    def __init__(self, language, random):
        self.language, self.random, self.modules, self.hub, self._last = language, random, {}, 0, 0
        for _ in range(5):
            self.add_module()
        for _ in range(12):
            self.add_import()
            self.add_call()

    def change(self):
        inner = (self.add_call, self.add_call, self.remove_call, self.comment, self.make_another)
        outer = (
            *(self.add_module, self.remove_module, self.rename_module, self.add_import),
            *(self.add_function, self.remove_function, self.move_function, self.toggle_method),
            *(self.change_base, self.repoint_hub),
        )
        action = self.random.choice(self.random.choice((inner, outer)))
        action()
        return action.__name__

    def _number(self):
        return self.random.choice(sorted(self.modules))

    def _module(self):
        return self.modules[self._number()]

    def add_module(self):
        number, self._last = self._last, self._last + 1
        base = self._number() if self.modules and self.random.random() < 0.6 else None
        functions = {f"job{number}{letter}": [] for letter in "ab"}
        self.modules[number] = Module(functions, self.random.sample(METHODS, 2), number, base)

    def remove_module(self):
        if len(self.modules) > 4:
            del self.modules[self._number()]

    def rename_module(self):
        self.modules[self._last] = self.modules.pop(self._number())
        self._last += 1

    def add_import(self):
        own, other = self.random.sample(sorted(self.modules), 2)
        for name in sorted(self.modules[other].functions)[:2]:
            if all(name != known for _, known, _ in self.modules[own].imports):
                self.modules[own].imports.append((other, name, other == self.hub))

    def add_call(self):
        number = self._number()
        module, method = self.modules[number], self.random.choice(METHODS)
        calls = [("call", number, name) for name in module.functions]
        for other, name, _ in module.imports:
            calls += [("call", other, name)] * 2 + [("new", other, method), ("make", other, method)]
        if module.functions:
            module.functions[self.random.choice(sorted(module.functions))].append(
                self.random.choice(calls)
            )

    def remove_call(self):
        if bodies := [c for m in self.modules.values() for c in m.functions.values() if c]:
            self.random.choice(bodies).pop(0)

    def comment(self):
        self._module().comments += 1

    def make_another(self):
        number = self._number()
        module = self.modules[number]
        module.makes = self.random.choice([number, *(other for other, _, _ in module.imports)])

    def add_function(self):
        wanted = [name for module in self.modules.values() for _, name, _ in module.imports]
        name = self.random.choice([f"extra{self.random.randrange(10**6)}", *wanted[:1]])
        self._module().functions.setdefault(name, [])

    def remove_function(self):
        functions = self._module().functions
        return functions.popitem() if len(functions) > 1 else None

    def move_function(self):
        if moved := self.remove_function():
            self._module().functions[moved[0]] = []

    def toggle_method(self):
        module, method = self._module(), self.random.choice(METHODS)
        module.methods = sorted({*module.methods} ^ {method})

    def change_base(self):
        number = self._number()
        self.modules[number].base = self.random.choice([None, *range(number)])

    def repoint_hub(self):
        self.hub = self._number()

    def files(self):
        write = globals()[f"_{self.language}"]
        stem = "M" if self.language == "java" else "m"
        folder = f"{self.language}shop"
        files = {
            f"{folder}/{stem}{n}.{self.language}": write(n, m) for n, m in self.modules.items()
        }
        return files | {
            "py": {
                f"{folder}/__init__.py": "",
                f"{folder}/hub.py": f"from .m{self.hub} import *\n",
            },
            "ts": {f"{folder}/hub.ts": f"export * from './m{self.hub}';\n"},
        }.get(self.language, {})


def _imported(number, module):
    others = {module.base, *(other for other, _, _ in module.imports)} - {None, number}
    found = [("hub" if hub else f"m{other}", name) for other, name, hub in module.imports]
    return found + [(f"m{other}", f"M{other}, make{other}") for other in sorted(others)]


def _body(calls, forms):
    return "".join(
        forms[kind].format(n=n, name=name, v=f"v{at}") for at, (kind, n, name) in enumerate(calls)
    )


def _py(number, module):
    forms = {
        "call": "    {name}()\n",
        "new": "    {v} = M{n}()\n    {v}.{name}()\n",
        "make": "    {v} = make{n}()\n    {v}.{name}()\n",
    }
    base = "" if module.base is None else f"(M{module.base})"
    return "".join(
        ["# note\n" * module.comments]
        + [f"from pyshop.{home} import {names}\n" for home, names in _imported(number, module)]
        + [f"class M{number}{base}:\n    size = 1\n"]
        + [f"    def {name}(self):\n        return 1\n" for name in module.methods]
        + [f"def make{number}():\n    return M{module.makes}()\n"]
        + [f"def {f}():\n{_body(c, forms)}    return 1\n" for f, c in module.functions.items()]
    )


def _ts(number, module):
    forms = {
        "call": "  {name}();\n",
        "new": "  const {v} = new M{n}();\n  {v}.{name}();\n",
        "make": "  const {v} = make{n}();\n  {v}.{name}();\n",
    }
    base = "" if module.base is None else f" extends M{module.base}"
    return "".join(
        ["// note\n" * module.comments]
        + [f"import {{ {names} }} from './{home}';\n" for home, names in _imported(number, module)]
        + [f"export class M{number}{base} {{\n"]
        + [f"  {name}() {{ return 1; }}\n" for name in module.methods]
        + [f"}}\nexport function make{number}() {{ return new M{module.makes}(); }}\n"]
        + [f"export function {f}() {{\n{_body(c, forms)}}}\n" for f, c in module.functions.items()]
    )


def _go(number, module):
    forms = {
        "call": "\t{name}()\n",
        "new": "\t{v} := M{n}{{}}\n\t{v}.{name}()\n",
        "make": "\t{v} := make{n}()\n\t{v}.{name}()\n",
    }
    base = "" if module.base is None else f"M{module.base}"
    return "".join(
        ["// note\n" * module.comments, f"package goshop\n\ntype M{number} struct {{ {base} }}\n"]
        + [f"func (m M{number}) {name}() int {{ return 1 }}\n" for name in module.methods]
        + [f"func make{number}() M{module.makes} {{ return M{module.makes}{{}} }}\n"]
        + [f"func {f}() {{\n{_body(c, forms)}}}\n" for f, c in module.functions.items()]
    )


def _java(number, module):
    forms = {
        "call": "    M{n}.{name}();\n",
        "new": "    M{n} {v} = new M{n}();\n    {v}.{name}();\n",
        "make": "    M{n}.make{n}().{name}();\n",
    }
    base = "" if module.base is None else f" extends M{module.base}"
    return "".join(
        ["// note\n" * module.comments, f"package javashop;\npublic class M{number}{base} {{\n"]
        + [f"  public int {name}() {{ return 1; }}\n" for name in module.methods]
        + [f"  static M{module.makes} make{number}() {{ return new M{module.makes}(); }}\n"]
        + [f"  static void {f}() {{\n{_body(c, forms)}  }}\n" for f, c in module.functions.items()]
        + ["}\n"]
    )
