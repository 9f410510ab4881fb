// For each line "ROOT<tab>FILE...", prints those files' errors by go/types, the checker of `go vet`.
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

type group struct{ folder, system string }

type project struct {
	root, module, folder string
	files                map[string]bool // in that folder
	packages             map[string]*types.Package
	system               build.Context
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
	if folder == p.folder {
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
	config := types.Config{Importer: p, IgnoreFuncBodies: folder != p.folder}
	config.Error = func(err error) {
		problem := err.(types.Error)
		if at := positions.Position(problem.Pos); p.files[at.Filename] {
			fmt.Printf("%s\t%d\tgo\t%s\n", at.Filename, at.Line, strings.Join(strings.Fields(problem.Msg), " "))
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

// printErrors is for files of one folder that are built for one system.
func printErrors(root string, at group, files map[string]bool) {
	p := &project{root, "main", filepath.Join(root, at.folder), files, map[string]*types.Package{}, build.Default}
	p.system.GOOS = at.system
	manifest, _ := os.ReadFile(filepath.Join(root, "go.mod"))
	if line := moduleLine.FindSubmatch(manifest); line != nil {
		p.module = string(line[1])
	}
	p.load(p.folder, filepath.Join(p.module, at.folder))
	listed, _ := p.system.ImportDir(p.folder, 0)
	p.check(p.folder, "test", listed.XTestGoFiles)
}

func main() {
	build.Default.CgoEnabled = false
	lines := bufio.NewScanner(os.Stdin)
	for lines.Buffer(nil, 1<<26); lines.Scan(); fmt.Println() {
		root, paths, _ := strings.Cut(lines.Text(), "\t")
		groups := map[group]map[string]bool{}
		for _, path := range strings.Split(paths, "\t") {
			at := group{filepath.Dir(path), systemOf(root, path).GOOS}
			if groups[at] == nil {
				groups[at] = map[string]bool{}
			}
			groups[at][filepath.Join(root, path)] = true
		}
		for at, files := range groups {
			printErrors(root, at, files)
		}
	}
}
