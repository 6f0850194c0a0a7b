// Package web is the service's page: one document, which draws what it fetches from the API.
package web

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
)

var (
	//go:embed page.html
	page string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Serve answers with the page, under a policy that lets only its own script and style apply.
func Serve(w http.ResponseWriter, status int) {
	source := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; connect-src 'self'; img-src data:; "+
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'", source(script), source(style)))
	w.WriteHeader(status)
	_, _ = io.WriteString(w, strings.NewReplacer("/*style*/", style, "/*script*/", script).Replace(page))
}
