// Package examples holds the example workflows, so that the binary can run them from anywhere.
// It must not know who runs them.
package examples

import "embed"

// Files holds each example as its workflow's name, followed by .yaml.
//
//go:embed *.yaml
var Files embed.FS
