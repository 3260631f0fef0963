version: "3"

tasks:
  build:
    desc: Build ./looptrail
    cmds: [go build .]

  demo:
    desc: Start everything and run the examples
    cmds: [go run . serve --demo]

  check:
    desc: Run all that CI runs
    cmds:
      - task: typecheck
      - task: lint
      - task: test
      - task: race
      - task: web:check
      - task: web:e2e
      - task: release:check

  typecheck:
    desc: Compile the Go source, without tests
    cmds: [go build ./...]

  lint:
    desc: Run golangci-lint on all code, and Temporal's determinism check on the workflows
    env:
      # Cached findings name files by absolute path. In a cache shared with another checkout, //nolint is looked up there.
      GOLANGCI_LINT_CACHE:
        sh: echo "${XDG_CACHE_HOME:-$HOME/.cache}/looptrail/lint-$(pwd -P | cksum | cut -d' ' -f1)"
    cmds:
      - golangci-lint run ./...
      - workflowcheck -test=false ./workflows ./history

  test:
    desc: Run every Go test
    cmds: [go test ./...]

  race:
    desc: Run the race detector where goroutines meet, but not in the packages that link the Temporal server
    vars: &unlinked
      # Watching SQLite's translated C and Argon2's blocks would be most of the time, and shows nothing of ours.
      FLAGS: -race -gcflags='modernc.org/...=-dwarf=false -race=false' -gcflags='golang.org/x/crypto/argon2=-dwarf=false -race=false'
      # The tests build the Temporal server as a program of its own, and cgo's usual setting finds that in the build cache.
      EXEC:
        sh: echo "-exec 'env CGO_ENABLED=$(go env CGO_ENABLED)'"
      PACKAGES:
        sh: |
          for dir in $(grep -rlE --include='*.go' --exclude='*_test.go' --exclude-dir=node_modules '^\s*go |"sync(/atomic)?"|x/sync/' . | xargs -n1 dirname | sort -u | grep -vx ./server); do
            [ "$(go list -deps -test "$dir" | grep -c '^go.temporal.io/server/temporal$')" != 0 ] || printf '%s ' "$dir"
          done
    cmds:
      - CGO_ENABLED=1 go test {{.FLAGS}} {{.EXEC}} -short -vet=off {{.PACKAGES}} # -short cuts the tests that only compute
      # The API's other tests mostly make one call at a time, and would add four minutes.
      - CGO_ENABLED=1 go test {{.FLAGS}} {{.EXEC}} -vet=off ./server -run '^Test(Call|Activity|WaitForEvent|Retry|TestRuns|LimitsHold.*|OfManyFirstSaves.*|ADeletion.*)$'

  race:build:
    desc: Compile what the race detector needs
    vars: *unlinked
    cmds: ["CGO_ENABLED=1 go build {{.FLAGS}} ./server {{.PACKAGES}}"]

  web:prepare:
    internal: true
    run: once
    dir: web
    cmds: [npm ci --no-audit, npm run types]

  web:build:
    desc: Build the web app into web/dist, which is committed
    deps: [web:prepare]
    dir: web
    cmds: [npm run build]

  web:check:
    desc: Lint, type-check and unit-test the web app, and fail if web/dist is stale
    deps: [web:prepare]
    dir: web
    cmds:
      - npm run lint
      - npm run typecheck
      - npm test
      - npm run build -- --outDir node_modules/.fresh --emptyOutDir
      - diff -rq dist node_modules/.fresh || { echo "web/dist is stale; run 'task web:build', and commit it"; exit 1; }

  web:e2e:
    desc: Run the browser tests against ./looptrail
    deps: [web:prepare, build]
    dir: web
    cmds: [npm run e2e]

  release:
    desc: Build archives and their checksums into dist/. VERSION names them, and PLATFORMS chooses among them
    vars:
      DESCRIBED: {sh: git describe --tags --always --dirty 2>/dev/null || echo dev}
    cmds:
      - release/build {{.VERSION | default .DESCRIBED | shellQuote}} {{.PLATFORMS | default "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64"}}

  release:check:
    desc: Build this Linux machine's archive, unpack it elsewhere, and run the demo from it
    cmds:
      - {task: release, vars: {PLATFORMS: "{{OS}}/{{ARCH}}"}}
      - release/check

  bench:
    desc: Measure speed beside a hand-written Temporal workflow (about 8 minutes)
    cmds: [go test ./bench -run '^$' -bench 'Speed|SlowCalls|Waiting|Disk|Path|Lag|Events' -rounds 3 -benchtime 1x -timeout 1h]

  bench:steps:
    desc: Measure documents, scripts, connectors, databases, storage and polls
    cmds: [go test ./bench -run '^$' -bench 'Sheet|Join|Papers|Files|Script|Operations|Documents|IdlePolls|SQL|Storage' -rounds 3 -benchtime 1x -timeout 1h]

  bench:mending:
    desc: Measure Insight, migrations, the queue and the inbox, on both stores
    cmds: [go test ./bench -run '^$' -bench 'Insight|Migrate|Queue|Inbox' -benchtime 1x -timeout 1h]

  bench:features:
    desc: Time features through the API, the command and the page, on small and large inputs
    deps: [web:prepare, build]
    dir: web
    cmds: [npx playwright test -c bench]

  scale:
    desc: Measure large loops and their memory, on both stores (about 9 minutes)
    cmds: [go test ./bench -run '^$' -bench 'Scale|^BenchmarkCalls|Cancel|Million|Links|Retry' -benchtime 1x -timeout 2h]

  soak:
    desc: Kill servers and workers at random moments, and check that nothing is lost (about an hour)
    cmds: ["go test ./e2e -run TestSoak -v -timeout 2h -parallel 6 -soak {{.KILLS | default 1000}} -seed {{.SEED | default 1}}"]
