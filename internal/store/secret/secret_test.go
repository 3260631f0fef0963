package secret

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func vault(t *testing.T, letter string) *Vault {
	v := &Vault{}
	require.NoError(t, v.UseKey(strings.Repeat(letter, minKeyLength)+"\n"))
	return v
}

func TestOnlyTheSameKeyAndOwnerOpenASecret(t *testing.T) {
	sealed, err := vault(t, "a").Seal("connection crm", "hunter2")
	require.NoError(t, err)
	again, _ := vault(t, "a").Seal("connection crm", "hunter2")
	assert.NotEqual(t, sealed, again)

	opened, err := vault(t, "a").Open("connection crm", sealed)
	require.NoError(t, err)
	assert.Equal(t, "hunter2", opened)

	for want, open := range map[string]func() (string, error){
		"has the key " + vault(t, "b").KeyID(): func() (string, error) { return vault(t, "b").Open("connection crm", sealed) },
		"has no secret key":                    func() (string, error) { return new(Vault).Open("connection crm", sealed) },
		"belongs to something else":            func() (string, error) { return vault(t, "a").Open("connection other", sealed) },
		"is damaged":                           func() (string, error) { return vault(t, "a").Open("connection crm", sealed[:12]) },
	} {
		_, err := open()
		assert.ErrorAs(t, err, new(*KeyError))
		assert.ErrorContains(t, err, want)
	}
	_, err = new(Vault).Seal("connection crm", "hunter2")
	assert.ErrorContains(t, err, KeyVariable)
	assert.ErrorContains(t, new(Vault).UseKey("short"), "has 5 characters")
}

func TestRedactorFindsASecretHoweverItIsWritten(t *testing.T) {
	r := NewRedactor(`a/b+c&d="é`, "abcdef", "12345678", "x", "")
	for _, form := range []string{
		`a/b+c&d="é`, `a%2Fb%2Bc%26d%3D%22%C3%A9`, `a\/b+c&d=\"é`, `a/b+c\u0026d=\"é`, `a/b+c&amp;d=&#34;é`, "YS9iK2MmZD0iw6k", "abcdef",
		`a/b+c&d=\"\u00e9`, `a/b+c&d="Ã©`, `a/b+c&d=\"\u00c3\u00a9`,
	} {
		assert.Equal(t, "x "+Mask+".", r.Text("x "+form+"."), form)
	}
	assert.Equal(t, map[string]any{Mask: []any{Mask, Mask, 7, nil}}, r.Value(map[string]any{"abcdef": []any{"abcdef", 12345678, 7, nil}}))
	assert.Nil(t, NewRedactor("", "x"))
}

func TestAMessageShowsNoPartOfSecretsThatBeginAlike(t *testing.T) {
	r := NewRedactor("sk_live_AAAA1111BBBB", "sk_live_ZZZZ9999")
	assert.Equal(t, "got "+Mask+"… and "+Mask+"…", r.Message("got sk_live_ZZZZ99… and sk_live_AAAA1…"))
}

func TestRedactorMasksASecretThatSpansReads(t *testing.T) {
	r := NewRedactor("the-secret")
	text := strings.Repeat("some bytes the-secret the-secre", 500)
	for _, source := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text)), iotest.DataErrReader(strings.NewReader(text))} {
		assert.NoError(t, iotest.TestReader(r.Reader(source), []byte(strings.ReplaceAll(text, "the-secret", Mask))))
	}
	_, err := io.ReadAll(r.Reader(iotest.ErrReader(io.ErrUnexpectedEOF)))
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}
