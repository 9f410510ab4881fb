package main

import (
	"path"
	"path/filepath"
	"strings"
)

// imports says where the import paths of one module lead.
type imports struct {
	standard, vendor string
	folders          map[string]string // by the path of a module
}

// candidates are the folders that may hold a package, the first one first.
func (i imports) candidates(importPath, importingFolder string) []string {
	if isBelow(i.standard, importingFolder) {
		return []string{
			filepath.Join(i.standard, importPath),
			filepath.Join(i.standard, "vendor", importPath),
		}
	}
	var folders []string
	if host, _, _ := strings.Cut(importPath, "/"); !strings.Contains(host, ".") {
		folders = append(folders, filepath.Join(i.standard, importPath))
	}
	for start := importPath; start != "." && start != "/"; start = path.Dir(start) {
		if folder, isKnown := i.folders[start]; isKnown {
			folders = append(folders, filepath.Join(folder, strings.TrimPrefix(importPath, start)))
		}
	}
	return append(folders, filepath.Join(i.vendor, importPath))
}
