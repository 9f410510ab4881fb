"""In each source, HIT marks the code of the symbol, and OUT what is around it."""

# ruff: noqa: E501

import json
import re

import pytest

from gitnexus_kit.model import KitError
from gitnexus_kit.notes import anchoring
from gitnexus_kit.notes.anchored_code import AnchoredCode
from tests.notes.helpers import SAMPLES, repo_of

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
# What release 0.1.0, which had no parser, stored for each case.
RELEASED = json.loads((SAMPLES / "released-digests.json").read_text())


def state(box, path, source, symbol, digest):
    box.write(path, source)
    return AnchoredCode(repo_of(box)).state(path, symbol, digest)


@pytest.mark.parametrize(("path", "symbol", "source"), CASES, ids=[f"{c[0]}-{c[1]}" for c in CASES])
def test_an_extent_holds_all_of_the_symbol_and_nothing_else(box, path, symbol, source):
    box.write(path, source)
    new = anchoring.typed_anchor(repo_of(box), str(box.root), f"{path}::{symbol}")
    for name, digest in ((new.symbol, new.digest), (symbol, RELEASED[f"{path} {symbol}"])):
        for same in (source, source.replace("OUT", "OTHER"), source.replace("\n", "\r\n")):
            assert state(box, path, same, name, digest) == "current"
        for hit in re.finditer("HIT", source):
            edited = f"{source[: hit.start()]}NEW{source[hit.end() :]}"
            assert state(box, path, edited, name, digest) == "changed"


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
def test_a_use_is_not_a_definition(box, path, source):
    assert state(box, path, source, "login", "0" * 16) == "gone"


def test_a_half_finished_edit_flags_no_note_on_another_symbol(box):
    source = "class A:\n    def one(self):\n        return 1\n\n\ndef two():\n    return 2\n"
    box.write("a.py", source)
    for name in ("A", "A.one", "two"):
        box.write("a.py", source)
        anchor = anchoring.typed_anchor(repo_of(box), str(box.root), f"a.py::{name}")
        for broken in (source + "\nx = (\n", "def new(a:\n    pass\n" + source):
            assert state(box, "a.py", broken, name, anchor.digest) == "current"


def test_nesting_has_a_limit(box):
    box.write("a.js", "function a() {\n" * 2000 + "}\n" * 2000)
    with pytest.raises(KitError, match="so large or deep"):
        anchoring.typed_anchor(repo_of(box), str(box.root), "a.js::a")
