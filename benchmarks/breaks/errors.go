// For each line "ROOT<tab>FILE", prints that file's errors by go/types, the checker of `go vet`.
// Unlike `go vet`, it goes on where a dependency is not installed or another package has errors.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	positions  = token.NewFileSet()
	standard   = importer.ForCompiler(positions, "source", nil)
	moduleLine = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)
)

type project struct {
	root, module, file string
	packages           map[string]*types.Package
	system             build.Context
}

func (p *project) Import(path string) (*types.Package, error) {
	if folder, isOwn := strings.CutPrefix(path+"/", p.module+"/"); isOwn {
		return p.load(filepath.Join(p.root, folder), path)
	}
	if strings.Contains(strings.Split(path, "/")[0], ".") {
		return nil, errors.New("not installed")
	}
	return standard.Import(path)
}

func (p *project) load(folder, path string) (*types.Package, error) {
	if loaded, isBegun := p.packages[folder]; isBegun {
		if loaded == nil {
			return nil, errors.New("import cycle")
		}
		return loaded, nil
	}
	listed, err := p.system.ImportDir(folder, 0)
	names := listed.GoFiles
	if folder == filepath.Dir(p.file) {
		names = append(names, listed.TestGoFiles...)
	}
	if len(names) == 0 {
		return nil, errors.Join(err, errors.New("no files"))
	}
	p.packages[folder] = nil
	p.packages[folder] = p.check(folder, path, names)
	return p.packages[folder], nil
}

func (p *project) check(folder, path string, names []string) *types.Package {
	var files []*ast.File
	for _, name := range names {
		file, _ := parser.ParseFile(positions, filepath.Join(folder, name), nil, 0)
		files = append(files, file)
	}
	config := types.Config{Importer: p, IgnoreFuncBodies: folder != filepath.Dir(p.file)}
	config.Error = func(err error) {
		problem := err.(types.Error)
		if at := positions.Position(problem.Pos); at.Filename == p.file {
			fmt.Printf("%d\tgo\t%s\n", at.Line, strings.Join(strings.Fields(problem.Msg), " "))
		}
	}
	checked, _ := config.Check(path, positions, files, nil)
	return checked
}

// systemOf gives one for which the file is built.
func systemOf(root, path string) build.Context {
	system := build.Default
	for _, system.GOOS = range strings.Fields("linux windows darwin freebsd openbsd aix android solaris") {
		if isBuilt, _ := system.MatchFile(filepath.Split(filepath.Join(root, path))); isBuilt {
			return system
		}
	}
	return build.Default
}

func main() {
	build.Default.CgoEnabled = false
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); fmt.Println() {
		root, path, _ := strings.Cut(lines.Text(), "\t")
		p := &project{root, "main", filepath.Join(root, path), map[string]*types.Package{}, systemOf(root, path)}
		manifest, _ := os.ReadFile(filepath.Join(root, "go.mod"))
		if line := moduleLine.FindSubmatch(manifest); line != nil {
			p.module = string(line[1])
		}
		folder := filepath.Dir(p.file)
		p.load(folder, filepath.Join(p.module, filepath.Dir(path)))
		listed, _ := p.system.ImportDir(folder, 0)
		p.check(folder, "test", listed.XTestGoFiles)
	}
}
