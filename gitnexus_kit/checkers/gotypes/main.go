// Gives the type errors of Go files, as the compiler's own package go/types finds them.
//
// It speaks just enough of the Language Server Protocol for the kit to ask it as it asks ty.
// Unlike `go vet` and gopls, it builds nothing, needs no warm cache, starts no other program, and
// goes on where a library is not installed.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

type object = map[string]any

// request has the fields of every method that is served.
type request struct {
	ID     json.RawMessage
	Method string
	Params struct {
		RootURI               string
		InitializationOptions layout
		TextDocument          struct{ URI, Text string }
		ContentChanges        []struct{ Text string }
	}
}

func main() {
	input := bufio.NewReader(os.Stdin)
	var project *project
	for {
		asked, err := receive(input)
		if err != nil {
			return
		}
		params := asked.Params
		path := pathOf(params.TextDocument.URI)
		switch asked.Method {
		case "initialize":
			project = newProject(pathOf(params.RootURI), params.InitializationOptions)
			reply(asked, object{"capabilities": object{}})
		case "textDocument/didOpen":
			project.show(path, params.TextDocument.Text)
		case "textDocument/didChange":
			project.show(path, params.ContentChanges[0].Text)
		case "textDocument/didClose":
			project.close(path)
		case "workspace/didChangeWatchedFiles":
			project.forgetOwnCode()
		case "textDocument/diagnostic":
			reply(asked, report(project.problemsIn(path)))
		default:
			reply(asked, nil)
		}
	}
}

func receive(input *bufio.Reader) (asked request, err error) {
	header, err := textproto.NewReader(input).ReadMIMEHeader()
	if err != nil {
		return asked, err
	}
	length, err := strconv.Atoi(header.Get("Content-Length"))
	if err != nil {
		return asked, err
	}
	body := make([]byte, length)
	if _, err = io.ReadFull(input, body); err != nil {
		return asked, err
	}
	err = json.Unmarshal(body, &asked)
	return asked, err
}

func reply(asked request, result object) {
	if asked.ID == nil { // a notification
		return
	}
	body, _ := json.Marshal(object{"jsonrpc": "2.0", "id": asked.ID, "result": result})
	fmt.Printf("Content-Length: %d\r\n\r\n%s", len(body), body)
}

// report is nil for a file that was not checked, so that it cannot pass for one without errors.
func report(problems []problem, isChecked bool) object {
	if !isChecked {
		return nil
	}
	const errorSeverity = 1
	items := []object{}
	for _, each := range problems {
		place := object{"line": each.at.Line - 1, "character": each.at.Column - 1}
		items = append(items, object{
			"severity": errorSeverity,
			"range":    object{"start": place, "end": place},
			"code":     each.code,
			"message":  each.message,
		})
	}
	return object{"kind": "full", "items": items}
}

func pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil {
		return ""
	}
	if runtime.GOOS != "windows" {
		return parsed.Path
	}
	if parsed.Host != "" {
		return filepath.FromSlash("//" + parsed.Host + parsed.Path)
	}
	return filepath.FromSlash(strings.TrimPrefix(parsed.Path, "/"))
}
