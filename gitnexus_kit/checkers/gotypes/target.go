package main

import (
	"bytes"
	gobuild "go/build"
	"io"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// target is what a build is for. It decides which of a folder's files belong together.
type target struct {
	system, processor string
	tags              string // with spaces between them
	hasCgo            bool
}

var (
	systems = strings.Fields(`linux windows darwin freebsd openbsd netbsd dragonfly solaris
		illumos aix android ios plan9 js wasip1 zos`)
	processors = strings.Fields(`amd64 arm64 386 arm wasm ppc64 ppc64le s390x riscv64 loong64
		mips mipsle mips64 mips64le`)
	constraintLine = regexp.MustCompile(`(?m)^//(?:go:| ?\+)build (.*)`)
	tagOrItsDenial = regexp.MustCompile(`!?[\w.]+`)
)

// targetOf gives one that builds the file, as much like this machine as it can be.
func targetOf(asked *file) (target, bool) {
	read := func(string) []byte { return asked.text }
	for _, tags := range []string{"", ownTags(asked.text)} {
		for _, hasCgo := range []bool{true, false} {
			for _, processor := range append([]string{runtime.GOARCH}, processors...) {
				for _, system := range append([]string{runtime.GOOS}, systems...) {
					each := target{system, processor, tags, hasCgo}
					if each.builds(asked.path, read) {
						return each, true
					}
				}
			}
		}
	}
	return target{}, false
}

// ownTags are those that a file asks for and that only a user can set, such as `integration`.
func ownTags(text []byte) string {
	line := constraintLine.FindSubmatch(text)
	if line == nil {
		return ""
	}
	var tags []string
	for _, tag := range tagOrItsDenial.FindAllString(string(line[1]), -1) {
		isSetByGo := slices.Contains(systems, tag) || slices.Contains(processors, tag) ||
			tag == "unix" || tag == "cgo" || strings.HasPrefix(tag, "go1.")
		if !isSetByGo && !strings.HasPrefix(tag, "!") {
			tags = append(tags, tag)
		}
	}
	return strings.Join(tags, " ")
}

func (t target) builds(path string, read func(path string) []byte) bool {
	context := gobuild.Default
	context.GOOS, context.GOARCH, context.CgoEnabled = t.system, t.processor, t.hasCgo
	context.BuildTags = strings.Fields(t.tags)
	context.OpenFile = func(string) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(read(path))), nil
	}
	// It fails on a syntax error among the imports, which the parser then reports.
	isBuilt, err := context.MatchFile(filepath.Split(path))
	return isBuilt || err != nil
}
