package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// guard runs a command until its own input closes, which the system sees to
// however the test binary ends. It then removes the folder $1, if one is given.
const guard = `
trap '' INT HUP TERM
discard=$1; shift
exec 3<&0
"$@" & server=$!
{ read -r _ <&3; kill -9 $server; } & watcher=$!
wait $server
kill -9 $watcher 2>/dev/null
[ -z "$discard" ] || rm -rf "$discard"
`

// Mongod is a real MongoDB server on loopback. It never outlives the test binary.
type Mongod struct {
	dir        string
	disposable bool // dir is removed when the server ends
	port       int
	leash      io.Closer // closing it kills the server
	exited     chan struct{}
}

// StartMongod starts a server for one test alone, which may kill and restart it.
// It needs mongod, as for Tool.
func StartMongod(t testing.TB) *Mongod {
	t.Helper()
	Tool(t, "mongod")
	m := &Mongod{dir: t.TempDir()}
	require.NoError(t, m.start())
	t.Cleanup(m.Kill)
	return m
}

// URI is the server's address. It ends in a slash, ready for a database's name.
func (m *Mongod) URI() string { return fmt.Sprintf("mongodb://127.0.0.1:%d/", m.port) }

// Kill ends the server as a crash would, and waits until it is gone.
func (m *Mongod) Kill() {
	_ = m.leash.Close() // closed already if the server has ended
	<-m.exited
}

// Restart kills the server if it runs, and starts it on the same data and port.
func (m *Mongod) Restart(t testing.TB) {
	t.Helper()
	m.Kill()
	require.NoError(t, m.start())
}

func (m *Mongod) start() error {
	if m.port == 0 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		m.port = listener.Addr().(*net.TCPAddr).Port
		if err := listener.Close(); err != nil {
			return err
		}
	}
	log, err := os.Create(filepath.Join(m.dir, "mongod.log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }() // the server has its own copy
	discard := ""
	if m.disposable {
		discard = m.dir
	}
	cmd := exec.Command("sh", "-c", guard, "guard", discard, "mongod",
		"--dbpath", m.dir, "--bind_ip", "127.0.0.1", "--port", strconv.Itoa(m.port), "--nounixsocket",
		"--wiredTigerCacheSizeGB", "0.25", "--setParameter", "diagnosticDataCollectionEnabled=false")
	cmd.Stdout, cmd.Stderr = log, log
	if m.leash, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	m.exited = exited
	go func() {
		_ = cmd.Wait() // the log says why
		close(exited)
	}()
	if err := m.awaitReady(log); err != nil {
		m.Kill()
		return fmt.Errorf("mongod did not start: %w\n%s", err, contents(log))
	}
	return nil
}

// awaitReady watches the log rather than the port, which another process could have taken.
func (m *Mongod) awaitReady(log *os.File) error {
	deadline, poll := time.After(2*time.Minute), time.Tick(25*time.Millisecond)
	for !bytes.Contains(contents(log), []byte("Waiting for connections")) {
		select {
		case <-m.exited:
			return errors.New("it exited")
		case <-deadline:
			return errors.New("it took too long")
		case <-poll:
		}
	}
	return nil
}

// contents reads through the open file, whose folder may be gone.
func contents(log *os.File) []byte {
	text, _ := io.ReadAll(io.NewSectionReader(log, 0, 1<<20)) // what could be read will do
	return text
}
