version: "2"

run:
  timeout: 20m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports run one way: the command line, server, workflows, activities, history, the rest of internal/, history/flow.
    depguard:
      rules:
        only-the-command-line-embeds-temporal:
          files: ["$all", "!**/internal/cli/**", "!**/internal/embedded/**"]
          deny:
            - pkg: github.com/looptrail/looptrail/internal/embedded
            - pkg: go.temporal.io/server
            - pkg: github.com/temporalio/ui-server
        server:
          files: ["**/server/*.go"]
          deny: &above-server
            - pkg: github.com/looptrail/looptrail/internal/cli$
            - pkg: github.com/looptrail/looptrail/internal/stack
            - pkg: github.com/looptrail/looptrail/internal/commands
        below-server:
          files: ["**/workflows/*.go", "**/activities/*.go", "**/history/*.go"]
          deny: *above-server
        workflows:
          files: ["**/workflows/*.go"]
          deny:
            - pkg: github.com/looptrail/looptrail/server
        activities:
          files: ["**/activities/*.go"]
          deny:
            - pkg: github.com/looptrail/looptrail/server
            - pkg: github.com/looptrail/looptrail/workflows
        history:
          files: ["**/history/*.go"]
          deny:
            - pkg: github.com/looptrail/looptrail/server
            - pkg: github.com/looptrail/looptrail/workflows
            - pkg: github.com/looptrail/looptrail/activities
        internal:
          files: ["**/internal/**", "!$test", "!**/internal/cli/**", "!**/internal/stack/**", "!**/*test/*.go"]
          deny:
            - pkg: github.com/looptrail/looptrail/internal/cli$
            - pkg: github.com/looptrail/looptrail/internal/stack
            - pkg: github.com/looptrail/looptrail/server
            - pkg: github.com/looptrail/looptrail/workflows
            - pkg: github.com/looptrail/looptrail/activities
            - pkg: github.com/looptrail/looptrail/history$
        the-interpreter-is-pure:
          files: ["**/internal/interp/*.go", "!$test"]
          deny:
            - pkg: go.temporal.io
            - pkg: github.com/looptrail/looptrail/internal/store
            - pkg: github.com/looptrail/looptrail/internal/blob
            - pkg: os$
            - pkg: net
            - pkg: math/rand
        flow-is-a-leaf:
          files: ["**/history/flow/*.go", "!$test"]
          allow: [$gostd]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/looptrail/looptrail]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
