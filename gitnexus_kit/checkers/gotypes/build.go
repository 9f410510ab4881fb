package main

import (
	"errors"
	"go/ast"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// build holds the packages of one module for one target.
type build struct {
	sources *sources
	target  target
	imports imports
	loaded  map[string]*imported // by folder
	checked map[unit][]problem
	tested  string // a folder whose package is imported together with its tests
}

// imported is a package as other packages see it, without the bodies of its functions.
type imported struct {
	types   *types.Package  // nil if the folder has none, and while it is being loaded
	needs   []string        // the folders in which its imports were sought
	missing map[string]bool // the paths of the imports that were not found
}

// unit is a set of files that the compiler checks together.
type unit struct {
	folder, packageName string
	hasTests            bool
}

func newBuild(sources *sources, target target, imports imports) *build {
	return &build{sources, target, imports, map[string]*imported{}, map[unit][]problem{}, ""}
}

// problemsAround gives those of the file, and of the files that are compiled with it.
func (b *build) problemsAround(asked *file) []problem {
	key := unit{filepath.Dir(asked.path), asked.packageName(), isTest(asked.path)}
	if _, isChecked := b.checked[key]; isChecked {
		return b.checked[key]
	}
	if key.hasTests && strings.HasSuffix(key.packageName, "_test") {
		b.checked[key] = b.problemsOfOutsideTests(key)
	} else {
		b.checked[key] = b.problemsOf(key.folder, b.filesOf(key))
	}
	return b.checked[key]
}

// Tests outside a package see what its inside tests declare, and so does all that they import.
func (b *build) problemsOfOutsideTests(tests unit) []problem {
	isTested := func(folder string) bool { return folder == tests.folder }
	forTests := newBuild(b.sources, b.target, b.imports)
	forTests.loaded, forTests.tested = maps.Clone(b.loaded), tests.folder
	forTests.forget(isTested)
	problems := forTests.problemsOf(tests.folder, b.filesOf(tests))
	forTests.forget(isTested)
	maps.Copy(b.loaded, forTests.loaded)
	return problems
}

func (b *build) problemsOf(folder string, files []*file) []problem {
	var problems []problem
	config := types.Config{Error: func(err error) {
		if each, counts := problemOf(err.(types.Error)); counts {
			problems = append(problems, each)
		}
	}}
	missing := b.check(folder, files, config).missing
	return append(problems, missingImports(files, missing, b.sources.positions)...)
}

func (b *build) check(folder string, files []*file, config types.Config) imported {
	result := imported{missing: map[string]bool{}}
	config.FakeImportC = true
	config.Sizes = types.SizesFor("gc", b.target.processor)
	config.Importer = importer(func(importPath string) (*types.Package, error) {
		if importPath == "unsafe" {
			return types.Unsafe, nil
		}
		for _, candidate := range b.imports.candidates(importPath, folder) {
			result.needs = append(result.needs, candidate)
			if found := b.load(candidate); found != nil {
				return found, nil
			}
		}
		result.missing[importPath] = true
		return nil, errors.New("not found")
	})
	var trees []*ast.File
	for _, each := range files {
		trees = append(trees, each.tree)
	}
	result.types, _ = config.Check(folder, b.sources.positions, trees, nil)
	return result
}

type importer func(importPath string) (*types.Package, error)

func (i importer) Import(importPath string) (*types.Package, error) { return i(importPath) }

func (b *build) load(folder string) *types.Package {
	if b.loaded[folder] == nil {
		b.loaded[folder] = &imported{} // ends a cycle of imports
		if files := b.importableIn(folder); len(files) > 0 {
			// Without a function for errors, the first one would end the check.
			config := types.Config{IgnoreFuncBodies: true, Error: func(error) {}}
			*b.loaded[folder] = b.check(folder, files, config)
		}
	}
	return b.loaded[folder].types
}

// importableIn leaves out a program that lies beside a library.
func (b *build) importableIn(folder string) []*file {
	files := b.filesIn(folder, folder == b.tested)
	files = slices.DeleteFunc(files, func(each *file) bool {
		return isTest(each.path) && strings.HasSuffix(each.packageName(), "_test")
	})
	isProgram := func(each *file) bool { return each.packageName() == "main" }
	if library := slices.DeleteFunc(slices.Clone(files), isProgram); len(library) > 0 {
		return library
	}
	return files
}

func (b *build) filesOf(wanted unit) []*file {
	isOther := func(each *file) bool { return each.packageName() != wanted.packageName }
	return slices.DeleteFunc(b.filesIn(wanted.folder, wanted.hasTests), isOther)
}

func (b *build) filesIn(folder string, withTests bool) []*file {
	var paths []string
	for _, path := range b.sources.pathsIn(folder) {
		if (withTests || !isTest(path)) && b.target.builds(path, b.sources.read) {
			paths = append(paths, path)
		}
	}
	isLeftOut := func(each *file) bool { return each.needsCgo() && !b.target.hasCgo }
	return slices.DeleteFunc(b.sources.parseAll(paths), isLeftOut)
}

// forget drops the packages in the folders that have changed, and all that depend on them.
func (b *build) forget(hasChanged func(folder string) bool) {
	clear(b.checked)
	neededBy := map[string][]string{}
	var stale []string
	for folder, each := range b.loaded {
		for _, needed := range each.needs {
			neededBy[needed] = append(neededBy[needed], folder)
		}
		if hasChanged(folder) {
			stale = append(stale, folder)
		}
	}
	for next := 0; next < len(stale); next++ {
		if folder := stale[next]; b.loaded[folder] != nil {
			delete(b.loaded, folder)
			stale = append(stale, neededBy[folder]...)
		}
	}
}
