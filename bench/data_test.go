package bench

import (
	"crypto/rand"
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/e2e/rig"
	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/domain/connections"
	"github.com/looptrail/looptrail/internal/testkit/datatest"
)

// connected starts a server that has the connection "there".
func connected(b *testing.B, to connections.Input) *rig.Server {
	s := rig.Serve(b)
	_, err := s.API.SaveConnection(b.Context(), "there", api.ConnectionInput{ConnectionSettings: api.ConnectionSettings(to.Settings), Secret: to.Secret})
	require.NoError(b, err)
	b.ReportMetric(0, "ns/op")
	return s
}

// secondsTo reports how long a workflow takes to give an output.
func secondsTo(b *testing.B, s *rig.Server, unit, source, output string) {
	name, before := s.Publish(source), s.CPU()
	b.ReportMetric(timed(func() { require.Equal(b, output, s.Output(s.Begin(name, ""))) }).Seconds(), unit)
	b.ReportMetric((s.CPU() - before).Seconds(), "cpu-"+unit)
	b.ReportMetric(float64(s.PeakMiB()), "peak-MiB")
}

func BenchmarkSQL(b *testing.B) {
	for kind, open := range map[string]func(testing.TB) *datatest.Database{"PostgreSQL": datatest.Postgres, "MariaDB": datatest.MySQL} {
		for _, count := range []int{10, 50_000} {
			b.Run(fmt.Sprintf("%d rows/%s", count, kind), func(b *testing.B) {
				db := open(b)
				db.Exec("CREATE TABLE orders (id bigint PRIMARY KEY, customer text, total decimal(12, 2))")
				s := connected(b, db.Connection)
				rows := fmt.Sprintf(`rows: '${{ map(1..%d, ({id: #, customer: "Customer " + string(#), total: # * 1.25})) }}'`, count)
				for _, step := range [][2]string{
					{"insert-s", "table: orders, " + rows},
					{"update-s", "query: 'UPDATE orders SET total = total + :total WHERE id = :id', " + rows},
					{"select-s", "query: SELECT * FROM orders, max_rows: 50000"},
				} {
					source := "output: ${{ steps.a.output.count }}\nsteps: [{id: a, type: sql, with: {connection: there, " + step[1] + "}}]"
					secondsTo(b, s, step[0], source, strconv.Itoa(count))
				}
			})
		}
	}
}

func BenchmarkStorage(b *testing.B) {
	sftp := func(t testing.TB) connections.Input { return datatest.SFTP(t).Connection }
	for kind, open := range map[string]func(testing.TB) connections.Input{"S3": datatest.S3, "SFTP": sftp} {
		for _, size := range []int{1000, 200_000_000} {
			b.Run(fmt.Sprintf("%d bytes/%s", size, kind), func(b *testing.B) {
				s, content := connected(b, open(b)), make([]byte, size)
				_, _ = rand.Read(content)
				file := putFile(b, s, "a.bin", content)
				const source = "output: ${{ steps.a.output.size }}\nsteps: [{id: a, type: %s, with: {connection: there, path: a.bin, %s}}]"
				secondsTo(b, s, "put-s", fmt.Sprintf(source, "storage_put", "file: "+file.ID), strconv.Itoa(size))
				secondsTo(b, s, "get-s", fmt.Sprintf(source, "storage_get", ""), strconv.Itoa(size))
			})
		}
	}
}
