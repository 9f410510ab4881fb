package main

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// sources are the files on the disk, except those that the kit has shown another text for.
type sources struct {
	positions *token.FileSet
	shown     map[string][]byte
	parsed    sync.Map // from a path to its latest *file
}

type file struct {
	path         string
	text         []byte
	tree         *ast.File
	syntaxErrors []problem
}

func (f *file) packageName() string { return f.tree.Name.Name }

func (f *file) needsCgo() bool {
	isOfC := func(each *ast.ImportSpec) bool { return each.Path.Value == `"C"` }
	return slices.ContainsFunc(f.tree.Imports, isOfC)
}

func isTest(path string) bool { return strings.HasSuffix(path, "_test.go") }

func newSources() *sources {
	return &sources{positions: token.NewFileSet(), shown: map[string][]byte{}}
}

// read gives nothing for what is no readable file. To open a pipe would wait for ever.
func (s *sources) read(path string) []byte {
	if text, isShown := s.shown[path]; isShown {
		return text
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return []byte{}
	}
	text, _ := os.ReadFile(path)
	return text
}

// pathsIn lists a folder's Go files. The disk may lack the folder.
func (s *sources) pathsIn(folder string) []string {
	var paths []string
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".go") {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	for path := range s.shown {
		if filepath.Dir(path) == folder {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (s *sources) parse(path string) *file {
	text := s.read(path)
	if earlier, isKnown := s.parsed.Load(path); isKnown && bytes.Equal(earlier.(*file).text, text) {
		return earlier.(*file)
	}
	tree, err := parser.ParseFile(s.positions, path, text, parser.SkipObjectResolution)
	parsed := &file{path: path, text: text, tree: tree}
	errors, _ := err.(scanner.ErrorList)
	for _, each := range errors {
		parsed.syntaxErrors = append(parsed.syntaxErrors, problem{each.Pos, syntaxError, each.Msg})
	}
	s.parsed.Store(path, parsed)
	return parsed
}

func (s *sources) parseAll(paths []string) []*file {
	files := make([]*file, len(paths))
	var parsing sync.WaitGroup
	for index, path := range paths {
		parsing.Add(1)
		go func(index int, path string) {
			defer parsing.Done()
			files[index] = s.parse(path)
		}(index, path)
	}
	parsing.Wait()
	return files
}
