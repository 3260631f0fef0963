// Looptrail is self-hosted workflow automation. Run it with --help for its commands.
package main

import (
	"os"

	"github.com/looptrail/looptrail/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
