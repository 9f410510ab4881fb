"""In each source, HIT marks the code of the symbol, and OUT what is around it."""

# ruff: noqa: E501

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gitnexus_kit
from gitnexus_kit.model import KitError
from gitnexus_kit.notes import extents
from gitnexus_kit.notes.extents import python, scanner
from gitnexus_kit.notes.extents.languages import LANGUAGES

CASES = [
    ("a.py", "A.run", 'OUT = 1\nclass A:\n    x = OUT\n    @cached(\n        HIT)\n    async def run(\n        self, HIT\n    ):\n        s = """\ndef HIT\n"""\n# HIT\n        return HIT\n    # OUT\n    def b(self): OUT\ndef run(): OUT\n'),
    ("a.py", "LIMIT", "OUT = 1\nLIMIT: int = (\n    HIT\n)\ndef f():\n    LIMIT = OUT\n"),
    ("a.py", "f", "if OUT:\n    def f(): HIT\nelse:\n    def f(): HIT\nOUT\n"),
    ("broken.py", "A.f", "def g(OUT:\n    pass\nclass A:\n    def f(self):\n        return HIT\nOUT\n"),
    ("a.js", "login", "// function login() { OUT\nlogin(OUT)\nexport async function login({a} = {}) {\n  const s = '}' + `\n} HIT ${a}\n`, r = /[}']/ // }\nHIT\n  return HIT\n}\nfunction next() { OUT }\n"),
    ("a.ts", "Auth.login", "export class Auth<T> extends B {\n  private x = OUT;\n  @Get({\n    a: HIT,\n  })\n  async login<U>(\n    a: HIT,\n  ): Promise<{ a: HIT }> {\n    if (a) {\n      HIT\n    }\n  }\n\n  other() { this.login(OUT) }\n}\n"),
    ("a.tsx", "View", "export const View = (p: P) =>\n  p.a ? (\n    <b>it's :) HIT</b>\n  ) : (\n    HIT\n  )\nconst b = OUT\n"),
    ("a.js", "api.get", "const api = {\n  get(a) {\n    HIT\n  },\n  put(a) { OUT },\n}\n"),
    ("a.js", "A.run", "A.prototype.run = function () {\n  HIT\n};\nOUT\n"),
    ("a.js", "next", "function broken() {\n  if (OUT) {\n}\nfunction next() {\n  HIT\n}\nOUT\n"),
    ("a.ts", "Mode", "export type Mode =\n  | HIT\n  | HIT\ntype B = OUT\n"),
    ("A.java", "A.run", 'public class A {\n    int x = OUT;\n    @Override\n    public <T> Map<String, T> run(int a)\n            throws HIT {\n        char c = \'}\';\n        return HIT;\n    }\n    void run() { HIT }\n    void b() {\n        run(OUT);\n    }\n}\n'),
    ("A.cs", "N.A.Run", 'namespace N\n{\n    class A\n    {\n        [Route(HIT)]\n        public async Task<int> Run()\n        {\n            var p = @"c:\\"; HIT;\n        }\n        int B() => OUT;\n    }\n}\n'),
    ("a.c", "run", "#include <OUT.h>\nstatic HIT *\nrun(int a)\n{\n#if A\n  if (a) {\n#else\n  if (HIT) {\n#endif\n  }\nout:\n  return HIT;\n}\nint b(void) { return run(OUT); }\n"),
    ("a.cpp", "A.run", 'namespace n {\nvoid A::run() const {\n  auto s = R"(\n} HIT\n)";\n}\n} // OUT\n'),
    ("a.hpp", "A.run", "class A {\npublic:\n  int run() { return HIT; }\nprivate:\n  int x = OUT;\n};\n"),
    ("a.go", "Server.Run", "func Run() { OUT }\nfunc (s *Server[T]) Run(a interface{}) (HIT, error) {\n\ts := `\n} HIT\n`\n}\nvar b = OUT\n"),
    ("a.go", "Limit", "const (\n\tA = OUT\n\tLimit = HIT\n)\n"),
    ("a.rs", "S.run", "impl<'a> Job for S<'a> {\n    #[cfg(HIT)]\n    pub(crate) async fn run<'b>(&'b self) -> T\n    where\n        T: HIT,\n    {\n        let c = '}'; HIT\n    }\n    fn b() { OUT }\n}\n"),
    ("a.kt", "A.run", "class A(val x: Int) {\n    suspend fun run() =\n        HIT\n            .map { HIT }\n    fun b() { run { OUT } }\n}\n"),
    ("a.swift", "A.run", "extension A {\n    @objc static func run() -> Int {\n        HIT\n    }\n    var b = OUT\n}\n"),
    ("a.php", "A.run", "<?php\nfinal class A\n{\n    public function run(): void\n    {\n        # }\n        $s = <<<SQL\n} HIT\nSQL;\n    }\n    function b() { OUT; }\n}\n"),
    ("a.rb", "M.A.valid?", "module M\n  class A < B\n    def self.valid?(a)\n      return HIT if a\n      s = <<~SQL\nend HIT\n      SQL\n      a.each do |x|\n        HIT\n      end\n    rescue HIT\n      HIT\n    end\n\n    def b = OUT\n  end\nend\n"),
    ("flat.rb", "run", "def one() = OUT\ndef run\nif a\nHIT\nend\nHIT\nend\ndef b; OUT; end\n"),
    ("literals.rb", "run", 'def run\n  /(#{a}/.match %Q(a #{b} end) + "#{c["("]}"\n  go(<<-A, 1)\n  A\n  HIT\nend\ndef b\n  OUT\nend\n'),
    ("a.ex", "App.A.run", "defmodule App.A do\n  def run(0), do: HIT\n  def run(a) do\n    Enum.map(a, fn x -> HIT end)\n  end\n  defp b, do: OUT\nend\n"),
    ("a.lua", "M.run", "local M = OUT\nfunction M:run()\nfor i = 1, 2 do\nHIT\nend\nHIT\nend\nreturn OUT\n"),
]  # fmt: skip


@pytest.mark.parametrize(("path", "symbol", "source"), CASES, ids=[f"{c[0]}-{c[1]}" for c in CASES])
def test_an_extent_holds_all_of_the_symbol_and_nothing_else(path, symbol, source):
    code = extents.texts(path, source)[symbol]
    assert (code.count("HIT"), code.count("OUT")) == (source.count("HIT"), 0)
    assert extents.texts(path, source.replace("\n", "\r\n"))[symbol] == code


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "from b import login\nlogin()\n# def login():\ns = 'def login(): pass'\n"),
        ("a.js", "import {login} from 'b'\nlogin(a)\nif (a) {\n  login(() => {})\n}\n"),
        ("a.ts", "class A {\n  b() {\n    return login(a)\n  }\n}\n/* function login() {} */"),
        ("a.java", "class A {\n  void b() {\n    X x = login(a);\n    login(a);\n  }\n}\n"),
        ("a.rb", "login do\n  a\nend\n# def login\n"),
    ],
)
def test_a_use_is_not_a_definition(path, source):
    assert not [name for name in extents.texts(path, source) if name.endswith("login")]


def test_python_that_does_not_parse_keeps_the_extents_that_it_had():
    """Or a half-finished edit would flag the notes on all other symbols in the file."""
    files = sorted(Path(gitnexus_kit.__file__).with_name("notes").rglob("*.py"))
    assert files
    for file in files:
        source = file.read_text(encoding="utf-8")
        assert scanner.extents("python", source + "\n)(\n") == python.extents(source), file


def test_text_that_invites_backtracking_is_scanned_to_its_end():
    source = "a<b>::" * 48 + "\n" + '"\\' * 100_000 + "x\nfunction f() {}\n"
    assert list(extents.texts("a.js", source)) == ["f"]


def test_nesting_has_a_limit():
    source = "function a() {\n" * 2000 + "}\n" * 2000
    with pytest.raises(KitError, match="nested over 40"):
        extents.texts("a.js", source)


PIECES = re.split("(\n| )", "".join(case[2] for case in CASES))


@given(st.sampled_from(sorted(LANGUAGES)), st.lists(st.sampled_from(sorted(set(PIECES)))))
def test_any_text_gives_extents_within_it(language, pieces):
    source = " ".join(pieces).replace("HIT", "\n")
    for name, start, end in scanner.extents(language, source):
        assert name and 0 <= start < end <= source.count("\n") + 1
