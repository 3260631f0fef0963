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

  typecheck:
    desc: Compile the source, without tests
    cmds: [go build ./...]

  lint:
    desc: Run golangci-lint on all code, and Temporal's determinism check on the workflows
    cmds:
      - golangci-lint run ./...
      - workflowcheck -test=false ./workflows ./history

  test:
    desc: Run every test
    cmds: [go test ./...]

  race:
    desc: Run the race detector on the packages that do not link the Temporal server
    vars:
      LINKED: '^go.temporal.io/server/temporal$'
    cmds:
      - |
        packages=""
        for package in $(go list ./...); do
          [ "$(go list -deps -test "$package" | grep -c '{{.LINKED}}')" != 0 ] || packages="$packages $package"
        done
        go test -race -short $packages

  bench:
    desc: Measure speed beside a hand-written Temporal workflow (about 10 minutes)
    cmds: [go test ./bench -run '^$' -bench 'Speed|Path|Lag' -benchtime 1x -timeout 1h]

  scale:
    desc: Measure large loops and their memory, on both stores (about 15 minutes)
    cmds: [go test ./bench -run '^$' -bench 'Scale|Cancel|Million' -benchtime 1x -timeout 2h]

  soak:
    desc: Kill servers and workers at random moments, and check that nothing is lost (about 10 minutes)
    cmds: ["go test ./e2e -run TestSoak -v -timeout 2h -parallel 6 -soak {{.KILLS | default 204}} -seed {{.SEED | default 1}}"]
