package activities

import (
	"crypto/rand"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/domain/files"
	"github.com/looptrail/looptrail/internal/domain/tasks"
	"github.com/looptrail/looptrail/internal/lang/outcome"
	"github.com/looptrail/looptrail/internal/store/storetest"
)

// cabinet runs the file outcomes on a store of its own.
type cabinet struct {
	*Registry
	t *testing.T
}

func newCabinet(t *testing.T) cabinet {
	db := storetest.SQLite(t)
	r := withTasks(t, db)
	var err error
	r.files, err = files.Open(t.Context(), db)
	require.NoError(t, err)
	return cabinet{r, t}
}

// twice makes a call again, as after a crash, and requires the same output.
func (c cabinet) twice(kind string, with object) object {
	c.t.Helper()
	call := callOf(kind, with)
	call.Key = rand.Text()
	first, err := c.Run(c.t.Context(), call)
	require.NoError(c.t, err)
	require.Nil(c.t, first.Error)
	second, err := c.Run(c.t.Context(), call)
	require.NoError(c.t, err)
	require.Equal(c.t, first, second)
	return first.Output.(object)
}

func (c cabinet) put(name, content string) *files.File {
	f, err := c.files.Write(c.t.Context(), files.New{Name: name}, strings.NewReader(content))
	require.NoError(c.t, err)
	return f
}

func (c cabinet) names(with object) (found []string) {
	for _, f := range c.twice("file_list", with)["files"].([]any) {
		found = append(found, f.(object)["name"].(string))
	}
	return found
}

func TestFilesAreWrittenTaggedCopiedMovedAndListedOnce(t *testing.T) {
	c := newCabinet(t)
	f := c.twice("file_write", object{"name": "B[1].txt", "folder": "in", "text": "hi", "metadata": object{"n": 1, "old": true}})
	assert.Equal(t, object{"id": f["id"], "name": "B[1].txt", "folder": "/in", "size": 2, "type": "text/plain", "metadata": object{"n": 1, "old": true}}, f)
	copied := c.twice("file_copy", object{"file": f, "name": "a.md"})
	assert.Equal(t, object{"n": 1, "ok": true}, c.twice("file_metadata", object{"file": f["id"], "metadata": object{"ok": true, "old": nil}})["metadata"])

	assert.Equal(t, []string{"a.md", "B[1].txt"}, c.names(object{"folder": "/in"}))
	assert.Equal(t, []string{"B[1].txt"}, c.names(object{"folder": "in", "order": "oldest", "limit": 1}))
	assert.Equal(t, []string{"B[1].txt"}, c.names(object{"folder": "in", "name": "b[?].T*"}))
	assert.Equal(t, []string{"a.md"}, c.names(object{"folder": "in", "metadata": object{"n": 1, "ok": nil}}))

	moved := c.twice("file_move", object{"file": copied, "folder": "out/2031"})
	assert.Equal(t, []any{copied["id"], "/out/2031"}, []any{moved["id"], moved["folder"]})
	assert.Equal(t, []string{"B[1].txt"}, c.names(object{"folder": "in"}))
	assert.Equal(t, object{"text": "hi"}, c.twice("file_read", object{"file": copied}))
}

func TestAStepThatWasDoneOutlivesItsFile(t *testing.T) {
	c := newCabinet(t)
	f := c.put("a.txt", "")
	calls := map[string]object{"file_copy": {"file": f.ID}, "sign": {"signer": "ann", "files": f.ID}}
	first := map[string]outcome.Result{}
	for kind, with := range calls {
		first[kind] = run(t, c.Registry, kind, with)
		require.Nil(t, first[kind].Error)
	}
	c.twice("file_delete", object{"file": f.ID})
	for kind, with := range calls {
		assert.Equal(t, first[kind], run(t, c.Registry, kind, with))
	}
	assertFails(t, run(t, c.Registry, "file_read", object{"file": f.ID}), codeFileMissing, outcome.Never, f.ID)
}

func TestWhatFileWriteWrites(t *testing.T) {
	c := newCabinet(t)
	for want, with := range map[string]object{
		"{\n  \"n\": 8202522731445525542\n}\n": {"name": "a", "json": object{"n": 8202522731445525542}},
		"b,a\r\n'=1,\r\n":                      {"name": "a.csv", "rows": []any{object{"b": "=1", "c": 2}}, "columns": []any{"b", "a"}},
		"\uFEFFé\t1\r\n":                       {"name": "a.tsv", "rows": []any{[]any{"é", 1}}},
		"é;1\r\n":                              {"name": "a.csv", "rows": []any{[]any{"é", 1}}, "separator": ";", "bom": false},
		"a,'=1":                                {"name": "a.CSV", "text": "a,=1"},
		`<?xml encoding="latin1"?>` + "\xeb":   {"name": "a.xml", "text": `<?xml encoding="latin1"?>ë`},
		"":                                     {"name": "a.txt", "text": ""},
	} {
		f, err := c.oneFile(t.Context(), c.twice("file_write", with))
		require.NoError(t, err)
		got, err := io.ReadAll(c.files.Reader(t.Context(), f))
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
}

func TestFileReadKnowsEncodings(t *testing.T) {
	c := newCabinet(t)
	want := object{"columns": []any{"a", "b"}, "rows": []any{object{"a": "é", "b": "1"}}}
	for content, encoding := range map[string]string{
		"\uFEFFa;b\r\né;1\r\n": "windows-1252",
		"a,b\n\xe9,1":          "windows-1252",
		"\xff\xfea\x00\t\x00b\x00\n\x00\xe9\x00\t\x001\x00": "",
	} {
		assert.Equal(t, want, c.twice("file_read", object{"file": c.put("a.csv", content).ID, "encoding": encoding}))
	}
	declaration := `<?xml version="1.0" encoding="ISO-8859-1"?>`
	assert.Equal(t, object{"text": declaration + "<a>é</a>"}, c.twice("file_read", object{"file": c.put("a.xml", declaration+"<a>\xe9</a>").ID}))
	assert.Equal(t, object{"json": []any{1}}, c.twice("file_read", object{"file": c.put("a.json", "\uFEFF[1]").ID}))
	assert.Equal(t, object{"text": "a\nb"}, c.twice("file_read", object{"file": c.put("a.csv", "a\r\nb").ID, "format": "text"}))
}

func TestTextNeverGetsTheNameOfAnotherFormat(t *testing.T) {
	c := newCabinet(t)
	for _, name := range []string{"a.xlsm", "a.XLS ", "a.csv.docx", "a.ods", "a.pdf", "a.zip"} {
		for _, with := range []object{{"name": name, "rows": []any{[]any{1}}}, {"name": name, "text": "a"}, {"name": name, "json": 1}} {
			assertFails(t, run(t, c.Registry, "file_write", with), flow.CodeExpression, outcome.Never, ".csv, which Excel opens")
		}
	}
	for _, kind := range []string{"file_move", "file_copy"} {
		renamed := func(name, content, to string) outcome.Result {
			call := callOf(kind, object{"file": c.put(name, content).ID, "name": to})
			call.Key = kind + name
			result, err := c.Run(t.Context(), call)
			require.NoError(t, err)
			return result
		}
		assertFails(t, renamed("a.csv", "\uFEFFa,b\r\n", "a.xlsx"), codeFileUnfit, outcome.Never, "to the format .xlsx")
		assert.Equal(t, "b.xlsx", renamed("download.txt", "PK\x03\x04\x00", "b.xlsx").Output.(object)["name"], "it is what the name says")
		assert.Equal(t, "b.xls", renamed("export.xls", "<table>", "b.xls").Output.(object)["name"], "it came so")
	}
}

func TestFileStepsSayWhatIsWrong(t *testing.T) {
	c := newCabinet(t)
	id := c.put("a.txt", "").ID
	for _, each := range []struct {
		kind       string
		with       object
		code, want string
	}{
		{"file_read", object{"file": c.put("a.csv", "a\n\xe9").ID}, codeFileUnfit, "not UTF-8 text, from line 2"},
		{"file_read", object{"file": c.put("a.xlsx", "PK\x03\x04\x00").ID}, codeFileUnfit, "not an .xlsx workbook, or is damaged"},
		{"file_read", object{"file": c.put("a.json", "{").ID}, codeFileUnfit, "not JSON"},
		{"file_read", object{"file": "/in/a.txt"}, codeFileUnfit, "such as file_list"},
		{"file_read", object{"file": []any{id, id}}, codeFileUnfit, "give one file"},
		{"file_read", object{"file": id, "separator": ";;"}, flow.CodeExpression, "one character"},
		{"file_list", object{"folder": "nowhere"}, codeFileMissing, `no folder "/nowhere"`},
		{"file_list", object{"folder": "/", "name": ""}, flow.CodeExpression, "name is empty"},
		{"file_move", object{"file": id, "folder": "a/../b"}, flow.CodeExpression, "cannot be a folder"},
		{"file_metadata", object{"file": id, "metadata": object{"a": strings.Repeat("x", files.MaxMetadata)}}, codeFileUnfit, "16 KiB"},
		{"file_write", object{"name": "a", "text": nil}, flow.CodeExpression, "nothing to write"},
		{"file_write", object{"name": "a", "text": "", "json": 1}, flow.CodeExpression, "text and json"},
		{"sign", object{"signer": "Ann", "files": id, "exclude": "ann"}, flow.CodeExpression, "nobody could sign"},
		{"sign", object{"signer": "ann", "files": []any{}}, flow.CodeExpression, "at least one file"},
	} {
		assertFails(t, run(t, c.Registry, each.kind, each.with), each.code, outcome.Never, each.want)
	}
}

func TestADeclineFailsTheStepInEveryPhase(t *testing.T) {
	c := newCabinet(t)
	call := callOf("sign", object{"signer": "Ann", "files": c.put("a.pdf", "").ID})
	answer := tasks.Answer{Decision: tasks.Declined, Comment: "wrong sum", By: tasks.Person{Name: "ann"}}
	_, err := c.tasks.Answer(t.Context(), run(t, c.Registry, "sign", call.Input).Wait.Task, answer)
	require.NoError(t, err)
	for _, call.Phase = range []outcome.Phase{outcome.Run, outcome.Check, outcome.Withdraw} {
		result, err := c.Run(t.Context(), call)
		require.NoError(t, err)
		assertFails(t, result, codeDeclined, outcome.Never, "ann declined to sign: wrong sum")
		assert.Equal(t, tasks.Declined, result.Output.(object)["decision"])
	}
}
