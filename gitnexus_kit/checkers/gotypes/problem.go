package main

import (
	"go/token"
	"go/types"
	"regexp"
	"strconv"
	"strings"
)

// The codes that analysis/checker_codes.py tells apart. Go's own are not public.
const (
	syntaxError   = "syntax"
	missingImport = "missing-package"
	undeclared    = "undeclared" // the name may come from code that is not in sight
	typeError     = "type"
)

type problem struct {
	at      token.Position
	code    string
	message string
}

var (
	unused         = regexp.MustCompile(`declared and not used|^"[^"]*" imported .*not used$`)
	failedImport   = regexp.MustCompile(`^could not import `)
	undeclaredName = regexp.MustCompile(`^undefined: [^.]+$`)
)

// problemOf leaves out what is no error of a use, and what only follows from another error.
func problemOf(err types.Error) (found problem, counts bool) {
	isRemark := strings.HasPrefix(err.Msg, "\t") // it shows a second place of the error before
	isFollowOn := failedImport.MatchString(err.Msg) || strings.Contains(err.Msg, "invalid type")
	if isRemark || isFollowOn || unused.MatchString(err.Msg) {
		return problem{}, false
	}
	message := strings.Join(strings.Fields(err.Msg), " ")
	return problem{positionOf(err.Pos, err.Fset), typeError, message}, true
}

// missingImports has one for each file. go/types tells only of the first in a package.
func missingImports(files []*file, missing map[string]bool, positions *token.FileSet) []problem {
	var problems []problem
	for _, each := range files {
		for _, entry := range each.tree.Imports {
			if importPath, _ := strconv.Unquote(entry.Path.Value); missing[importPath] {
				at := positionOf(entry.Pos(), positions)
				problems = append(problems, problem{at, missingImport, "could not import " + importPath})
			}
		}
	}
	return problems
}

// doubtUndeclared is for a file that may get names from a missing package or from unseen files.
func doubtUndeclared(problems []problem) {
	for index, each := range problems {
		if undeclaredName.MatchString(each.message) {
			problems[index].code = undeclared
		}
	}
}

func positionOf(pos token.Pos, positions *token.FileSet) token.Position {
	const followsLineDirectives = false
	return positions.PositionFor(pos, followsLineDirectives)
}
