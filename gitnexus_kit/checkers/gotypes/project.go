package main

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
)

// layout says where imports lead. go_layout.py reads it from the project's go.mod files.
type layout struct {
	Standard string // the folder of the standard library's source
	// By a module's folder and then by an import path's start: the folder that it stands for.
	// A folder of the project is relative to its root.
	Modules map[string]map[string]string
}

// project keeps what has been checked for as long as the code stays the same.
type project struct {
	root    string
	layout  layout
	sources *sources
	builds  map[buildKey]*build
}

type buildKey struct {
	module string
	target target
}

func newProject(root string, layout layout) *project {
	return &project{root, layout, newSources(), map[buildKey]*build{}}
}

// show makes a text count in place of the file on the disk.
func (p *project) show(path, text string) {
	isSame := bytes.Equal(p.sources.read(path), []byte(text))
	p.sources.shown[path] = []byte(text)
	if !isSame {
		p.forgetOwnCode()
	}
}

func (p *project) close(path string) {
	delete(p.sources.shown, path)
	p.forgetOwnCode()
}

// forgetOwnCode keeps the libraries, which take the most time to load.
func (p *project) forgetOwnCode() {
	for _, each := range p.builds {
		each.forget(p.owns)
	}
}

func (p *project) owns(folder string) bool {
	relative, err := filepath.Rel(p.root, folder)
	return err == nil && filepath.IsLocal(relative)
}

func (p *project) problemsIn(path string) (problems []problem, isChecked bool) {
	asked := p.sources.parse(path)
	if len(asked.syntaxErrors) > 0 {
		return asked.syntaxErrors, true
	}
	target, isBuilt := targetOf(asked)
	if !isBuilt {
		return nil, false
	}
	var around []problem
	isAlone := target.tags == "ignore" // a program that is run by the names of its files
	if isAlone {
		target.tags = ""
		around = p.buildFor(path, target).problemsOf(filepath.Dir(path), []*file{asked})
	} else {
		around = p.buildFor(path, target).problemsAround(asked)
	}
	for _, each := range around {
		if each.at.Filename == path {
			problems = append(problems, each)
		}
	}
	lacksImport := func(each problem) bool { return each.code == missingImport }
	if isAlone || slices.ContainsFunc(problems, lacksImport) {
		doubtUndeclared(problems)
	}
	return problems, true
}

func (p *project) buildFor(path string, target target) *build {
	key := buildKey{p.moduleOf(path), target}
	if p.builds[key] == nil {
		p.builds[key] = newBuild(p.sources, target, p.importsOf(key.module))
	}
	return p.builds[key]
}

func (p *project) moduleOf(path string) string {
	nearest := ""
	for module := range p.layout.Modules {
		if len(module) > len(nearest) && isBelow(p.absolute(module), path) {
			nearest = module
		}
	}
	return nearest
}

func (p *project) importsOf(module string) imports {
	folders := map[string]string{}
	for start, folder := range p.layout.Modules[module] {
		folders[start] = p.absolute(folder)
	}
	return imports{p.layout.Standard, filepath.Join(p.absolute(module), "vendor"), folders}
}

func (p *project) absolute(folder string) string {
	if filepath.IsAbs(folder) {
		return folder
	}
	return filepath.Join(p.root, folder)
}

func isBelow(folder, path string) bool {
	return strings.HasPrefix(path, folder+string(filepath.Separator))
}
