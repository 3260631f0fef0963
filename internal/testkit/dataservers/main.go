// Command dataservers runs real databases, file servers and mailboxes for the browser's benchmarks, until it is killed.
// It prints the connection that reaches each, by name.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/internal/domain/connections"
	"github.com/looptrail/looptrail/internal/testkit/datatest"
	"github.com/looptrail/looptrail/internal/testkit/imaptest"
)

func main() {
	testing.Init()
	testing.Benchmark(serve) // which lends it a testing.TB
	log.Fatal("a server did not start; .ci/run installs their programs")
}

func serve(b *testing.B) {
	bodies := map[string]map[string]string{}
	for name, to := range map[string]connections.Input{
		"postgresql": datatest.Postgres(b).Connection, "mariadb": datatest.MySQL(b).Connection,
		"s3": datatest.S3(b), "sftp": datatest.SFTP(b).Connection,
		"mails-2": invoices(b, 2), "mails-500": invoices(b, 500),
	} {
		bodies[name] = map[string]string{
			"kind": to.Kind, "url": to.URL, "username": to.Username, "secret": to.Secret,
			"bucket": to.Bucket, "accessKeyID": to.AccessKeyID, "hostKey": to.HostKey,
		}
	}
	text, err := json.Marshal(bodies)
	require.NoError(b, err)
	fmt.Printf("ready with %s\n", text)
	for {
		time.Sleep(time.Hour)
	}
}

// invoices is a mailbox in which each message has an attachment of 45 kB.
func invoices(t testing.TB, count int) connections.Input {
	message := "From: ann@example.com\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\r\nSee this.\r\n" +
		"--b\r\nContent-Type: text/csv; name=a.csv\r\n\r\n" + strings.Repeat("a,b,c,d\r\n", 5000) + "--b--\r\n"
	box := imaptest.New(t)
	for n := range count {
		box.Add("INBOX", fmt.Sprintf("Subject: Invoice %d\r\n%s", n, message))
	}
	return connections.Input{Settings: connections.Settings{Kind: "imap", URL: box.URL, Username: box.Username}, Secret: imaptest.Password}
}
