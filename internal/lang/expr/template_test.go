package expr

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestTemplate(t *testing.T) {
	for source, want := range map[string]any{
		``:                                       "",
		`plain }} $ {{`:                          "plain }} $ {{",
		`${{ item }}`:                            7,
		`${{item}} `:                             "7 ",
		`${{ trigger.none }}`:                    nil,
		`${{ 0..1 }}`:                            []any{0, 1},
		`${{ {a: {b: 1}}}}`:                      map[string]any{"a": map[string]any{"b": 1}},
		`<${{ '}}' }}${{ 2 }}>`:                  "<}}2>",
		`${{ "\"}}" }}}`:                         `"}}}`,
		"${{ `\\` + `a``}}` }}":                  "\\a`}}",
		`${{ 1 /* it's { */ }}${{ 2 // isn't }}`: "12",
		`${{ "${{" }} x }}`:                      "${{ x }}",
		`$${{ trigger.price }} ${{ true }}`:      "$0.5 true",
		`<${{ trigger.code }}>`:                  "<${{ 1 + 1 }}>",
		`#${{ trigger.id }} ${{ trigger.long }}`: "#8202522731445525542 123456789012345678901234567890",
		`=${{ {b: [null], a: "<"} }}`:            `={"a":"<","b":[null]}`,
		`${{ now() }} ${{ duration("48h") }}`:    "2026-03-02T09:30:00Z 2d",
	} {
		t.Run(source, func(t *testing.T) {
			got, err := evaluate(t, Template, source)
			require.NoError(t, err)
			assert.Equal(t, want, got)
		})
	}
}

func TestNullInTextQuotesItsExpression(t *testing.T) {
	_, err := evaluate(t, Template, `${{ item }} ${{ trigger.nmae }} ${{ pass }}`)
	assert.ErrorContains(t, err, "${{ trigger.nmae }}: null cannot be written as text")
}

func TestURL(t *testing.T) {
	for source, want := range map[string]string{
		`http://h/a b/../c`:                          "http://h/a b/../c",
		`${{ "http://h/../a?b=c" }}`:                 "http://h/../a?b=c",
		`${{ "http://h/" }}${{ "a/b" }}`:             "http://h/a%2Fb",
		`http://h/${{ "../a b?status=500#" }}`:       "http://h/..%2Fa%20b%3Fstatus%3D500%23",
		`http://h/?q=${{ "a+b&c=ë" }}&n=${{ item }}`: "http://h/?q=a%2Bb%26c%3D%C3%AB&n=7",
		`http://h/${{ "." }}x/${{ "..." }}`:          "http://h/.x/...",
		`http://h/a${{ "" }}/?q=${{ "" }}`:           "http://h/a/?q=",
		`http://h/${{ "%2e%2e" }}`:                   "http://h/%252e%252e",
		`http://h/?path=/${{ ".." }}/`:               "http://h/?path=/../",
	} {
		t.Run(source, func(t *testing.T) {
			got, err := evaluate(t, URL, source)
			require.NoError(t, err)
			assert.Equal(t, want, got)
		})
	}
}

func TestURLFails(t *testing.T) {
	for source, want := range map[string]string{
		`http://h/a/${{ ".." }}/b`:         "leads to another path",
		`http://h/a/${{ "." }}?x=1`:        "leads to another path",
		`http://h/a/${{ "." }}${{ "." }}`:  "leads to another path",
		`http://h/a/${{ "" }}.${{ "" }}/b`: "leads to another path",
		`http://h/users/${{ "" }}`:         "leads to another path",
		`/users/${{ "" }}/roles?x=1`:       "leads to another path",
		`http://h/a/%2E${{ "." }}`:         "leads to another path",
		`${{ "http://h/a/" }}${{ ".." }}`:  `${{ ".." }}: the text ".." makes a segment`,
		`${{ trigger.none }}`:              "null cannot be written as text",
	} {
		t.Run(source, func(t *testing.T) {
			_, err := evaluate(t, URL, source)
			assert.ErrorContains(t, err, want)
		})
	}
}

func TestAValueInAURLStaysOneSegment(t *testing.T) {
	p, err := URL(`http://h/a/${{ item }}/b?q=${{ item }}`)
	require.NoError(t, err)
	rapid.Check(t, func(t *rapid.T) {
		item := rapid.OneOf(rapid.String(), rapid.StringMatching(`[./%2e?#& +]{0,4}`)).Draw(t, "item")
		got, err := p.Eval(Env{Names: map[string]any{"item": item}})
		if item == "" || item == "." || item == ".." {
			require.Error(t, err)
			return
		}
		require.NoError(t, err)
		parsed, err := url.Parse(got.(string))
		require.NoError(t, err)
		assert.Equal(t, "/a/"+item+"/b", parsed.Path)
		assert.Equal(t, 3, strings.Count(parsed.EscapedPath(), "/"))
		assert.Equal(t, url.Values{"q": {item}}, parsed.Query())
	})
}
