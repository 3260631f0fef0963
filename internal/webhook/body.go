package webhook

import (
	"bytes"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/looptrail/looptrail/internal/jsonval"
)

const formType = "application/x-www-form-urlencoded"

// readBody gives JSON as its value, a form as an object, no body as null, and anything else as text.
func readBody(call Call) (any, error) {
	if len(call.Body) == 0 {
		return nil, nil
	}
	media, parameters, _ := mime.ParseMediaType(call.Header.Get("Content-Type")) // one that cannot be read counts as none
	in := charset(parameters["charset"])
	if media == "multipart/form-data" {
		return readParts(multipart.NewReader(bytes.NewReader(call.Body), parameters["boundary"]), in)
	}
	text, err := in.decode(string(call.Body))
	if err != nil {
		return nil, err
	}
	switch {
	case media == "application/json" || strings.HasSuffix(media, "+json"):
		return readJSON(text)
	case media != "" && media != formType:
		return text, nil
	}
	// curl -d calls whatever it is given a form.
	if value, err := readJSON(text); err == nil {
		return value, nil
	}
	if media == "" || !strings.Contains(text, "=") {
		return text, nil
	}
	values, err := url.ParseQuery(strings.ReplaceAll(string(call.Body), ";", "%3B")) // a browser takes ; for text
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "the body cannot be read as a form; if it is none, send its Content-Type").here("%v", err)
	}
	return formObject(values, in)
}

func readJSON(text string) (any, error) {
	value, err := jsonval.Decode([]byte(strings.TrimPrefix(text, "\uFEFF")))
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "the body cannot be read as JSON").here("%v", err)
	}
	return value, nil
}

func readParts(parts *multipart.Reader, in charset) (any, error) {
	values := url.Values{}
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped one means that the body breaks off
			return formObject(values, in)
		}
		var text []byte
		if err == nil {
			text, err = io.ReadAll(part)
		}
		if err != nil {
			return nil, refuse(http.StatusBadRequest, "the body cannot be read as multipart/form-data").here("%v", err)
		}
		if part.FileName() != "" {
			return nil, refuse(http.StatusUnsupportedMediaType, "the body holds a file, and a webhook takes none; send it to a form trigger").here("%.64q", part.FormName())
		}
		values.Add(part.FormName(), string(text))
	}
}

// formObject gives a name's value as text, or as a list of texts if the name is repeated.
func formObject(values url.Values, in charset) (any, error) {
	object := make(map[string]any, len(values))
	for name, given := range values {
		name, err := in.decode(name)
		if err != nil {
			return nil, err
		}
		texts := make([]any, len(given))
		for i, value := range given {
			if texts[i], err = in.decode(value); err != nil {
				return nil, err
			}
		}
		if object[name] = texts; len(texts) == 1 {
			object[name] = texts[0]
		}
	}
	return object, nil
}

// charset is what a Content-Type says of its text. Without a name that is UTF-8.
type charset string

func (c charset) decode(text string) (string, error) {
	if c == "" || strings.EqualFold(string(c), "utf-8") {
		if !utf8.ValidString(text) {
			return "", refuse(http.StatusUnsupportedMediaType, "the body is not text in UTF-8; send it so, or name its charset in Content-Type")
		}
		return text, nil
	}
	encoding, err := htmlindex.Get(string(c))
	if err == nil {
		text, err = encoding.NewDecoder().String(text)
	}
	if err != nil {
		return "", refuse(http.StatusUnsupportedMediaType, "the body cannot be read in its charset; send UTF-8").here("%.40q", string(c))
	}
	return text, nil
}
