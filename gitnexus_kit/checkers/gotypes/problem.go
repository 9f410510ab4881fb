package main

import (
	"go/token"
	"go/types"
	"regexp"
	"strings"
)

// The codes that analysis/breaking/type_errors.py tells apart. Go's own are not public.
const (
	syntaxError   = "syntax"
	missingImport = "missing-package"
	undeclared    = "undeclared"
	typeError     = "type"
)

type problem struct {
	at      token.Position
	code    string
	message string
}

var (
	unused         = regexp.MustCompile(`declared and not used|^"[^"]*" imported .*not used$`)
	undeclaredName = regexp.MustCompile(`^undefined: [^.]+$`)
)

// problemOf leaves out what is no error of a use, and what only follows from another error.
func problemOf(err types.Error) (found problem, counts bool) {
	isRemark := strings.HasPrefix(err.Msg, "\t") // it shows a second place of the error before
	if isRemark || unused.MatchString(err.Msg) || strings.Contains(err.Msg, "invalid type") {
		return problem{}, false
	}
	code := typeError
	if strings.HasPrefix(err.Msg, "could not import ") {
		code = missingImport
	} else if undeclaredName.MatchString(err.Msg) {
		code = undeclared
	}
	const followsLineDirectives = false
	at := err.Fset.PositionFor(err.Pos, followsLineDirectives)
	return problem{at, code, strings.Join(strings.Fields(err.Msg), " ")}, true
}
