package secret

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"html"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/looptrail/looptrail/internal/format/jsonval"
)

// Mask stands where a secret stood.
const Mask = "[redacted]"

// minRedacted is the shortest text that is hidden. A shorter one, such as the password x that some services ask
// for beside a key, would be found all over a reply.
const minRedacted = 6

// Redactor hides secrets in what a service sends back. A nil one hides nothing.
type Redactor struct {
	forms []string // longest first
}

// NewRedactor knows each secret as it is, and as URLs, JSON, HTML and base64 write it. It also knows it as read in Latin-1,
// which is how many servers read a header.
func NewRedactor(secrets ...string) *Redactor {
	var forms []string
	for _, s := range secrets {
		if len(s) < minRedacted {
			continue
		}
		forms = append(forms, formsOf(s)...)
		if misread, _ := charmap.ISO8859_1.NewDecoder().String(s); misread != s { // every byte is a character
			forms = append(forms, formsOf(misread)...)
		}
	}
	return redactorOf(forms)
}

// And gives a Redactor that hides what either does.
func (r *Redactor) And(other *Redactor) *Redactor {
	if r == nil || other == nil {
		return cmp.Or(r, other)
	}
	return redactorOf(slices.Concat(r.forms, other.forms))
}

// With gives a Redactor that hides more secrets.
func (r *Redactor) With(secrets ...string) *Redactor { return r.And(NewRedactor(secrets...)) }

func redactorOf(forms []string) *Redactor {
	if len(forms) == 0 {
		return nil
	}
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return &Redactor{forms: slices.Compact(forms)}
}

func formsOf(s string) []string {
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	inJSON, _ := json.Marshal(s) // text always encodes
	inQuery, quoted := url.QueryEscape(s), inner(strconv.Quote(s))
	return []string{
		s, quoted, strings.ReplaceAll(quoted, "/", `\/`), inner(string(inJSON)), inner(strconv.QuoteToASCII(s)), html.EscapeString(s),
		inQuery, strings.ReplaceAll(inQuery, "+", "%20"), url.PathEscape(s), base64.RawStdEncoding.EncodeToString([]byte(s)),
	}
}

// Text returns text with the secrets masked.
func (r *Redactor) Text(text string) string {
	if r != nil {
		for _, form := range r.forms {
			text = strings.ReplaceAll(text, form, Mask)
		}
	}
	return text
}

// Message is Text for an error's message, which may quote only the start of a value.
func (r *Redactor) Message(text string) string {
	if text = r.Text(text); r == nil {
		return text
	}
	var masked strings.Builder
	for at := 0; at < len(text); {
		if quoted := r.longestStart(text[at:]); quoted > 0 {
			masked.WriteString(Mask)
			at += quoted
		} else {
			masked.WriteByte(text[at])
			at++
		}
	}
	return strings.ToValidUTF8(masked.String(), "")
}

// longestStart says how many bytes at the start of a text also begin a secret. Several may begin alike, as one service's keys do.
func (r *Redactor) longestStart(text string) (longest int) {
	for _, form := range r.forms {
		shared := 0
		for shared < len(text) && shared < len(form) && text[shared] == form[shared] {
			shared++
		}
		if shared >= minRedacted && shared >= minRedacted+len(origin.FindString(form)) { // messages name hosts
			longest = max(longest, shared)
		}
	}
	return longest
}

var origin = regexp.MustCompile(`^https?://[^/?@]*(/|$)`)

// Value returns a jsonval value with the secrets masked, in its keys too. It leaves v as it is.
func (r *Redactor) Value(v any) any {
	if r == nil {
		return v
	}
	masked, _, _ := jsonval.Replace(v, r.mask)
	return masked
}

// mask takes a text or a number that has a secret, and an object that has one in a key.
func (r *Redactor) mask(part any) (_ any, taken bool, _ error) {
	switch v := part.(type) {
	case string:
		if masked := r.Text(v); masked != v {
			return masked, true, nil
		}
	case int, json.Number:
		if text, _ := jsonval.Text(v); slices.Contains(r.forms, text) {
			return Mask, true, nil
		}
	case map[string]any:
		for key := range v {
			if r.Text(key) != key {
				return r.maskObject(v), true, nil
			}
		}
	}
	return part, false, nil
}

func (r *Redactor) maskObject(object map[string]any) map[string]any {
	masked := make(map[string]any, len(object))
	for key, member := range object {
		masked[r.Text(key)] = r.Value(member)
	}
	return masked
}

// Reader masks the secrets in a stream.
func (r *Redactor) Reader(source io.Reader) io.Reader {
	if r == nil {
		return source
	}
	return &redactingReader{redactor: r, source: source}
}

type redactingReader struct {
	redactor *Redactor
	source   io.Reader
	pending  []byte // masked, but for a secret that its end may begin
	err      error
}

func (r *redactingReader) Read(p []byte) (int, error) {
	tail := len(r.redactor.forms[0]) - 1
	for r.err == nil && len(r.pending) <= tail && len(p) > 0 {
		var n int
		n, r.err = r.source.Read(p)
		r.pending = append(r.pending, p[:n]...)
		for _, form := range r.redactor.forms {
			if bytes.Contains(r.pending, []byte(form)) {
				r.pending = bytes.ReplaceAll(r.pending, []byte(form), []byte(Mask))
			}
		}
	}
	if r.err != nil {
		if tail = 0; len(r.pending) == 0 {
			return 0, r.err
		}
	}
	n := copy(p, r.pending[:max(0, len(r.pending)-tail)])
	r.pending = r.pending[:copy(r.pending, r.pending[n:])]
	return n, nil
}
