package expr

import (
	"net/url"
	"strings"
)

// URL compiles a template that always yields text. An expression that starts the string is taken as it is,
// and every later one is percent-encoded. Encoding cannot disarm a path segment that is empty, "." or "..", so
// it is an error for a later expression to make one.
func URL(source string) (*Program, error) {
	t, err := parseTemplate(source)
	if err != nil {
		return nil, err
	}
	firstEncoded := 0
	if t.texts[0] == "" {
		firstEncoded = 1
	}
	return compose(t.holes, func(m *machine) any {
		values, traces := t.fill(m)
		for i := firstEncoded; i < len(values); i++ {
			values[i] = m.percentEncode(values[i])
		}
		address := t.join(m, values)
		path := address
		if end := strings.IndexAny(address, "?#"); end >= 0 {
			path = address[:end]
		}
		at := 0
		for i, value := range values {
			at += len(t.texts[i])
			if i >= firstEncoded && at <= len(path) && leadsElsewhere(path, at) {
				if m.source = t.holes[i].source; traces != nil {
					m.trace = traces[i]
				}
				panic(faultf(`%s makes a segment of the URL's path empty, "." or "..", which leads to another path; `+
					"refuse such a value first, or send it in the query", describe(value)))
			}
			at += len(value)
		}
		if traces != nil {
			return t.join(m, m.sealEach(values, traces))
		}
		return address
	}), nil
}

// leadsElsewhere reports whether the segment around an offset is empty, or means "." or "..".
func leadsElsewhere(path string, at int) bool {
	segment, _, _ := strings.Cut(path[strings.LastIndexByte(path[:at], '/')+1:], "/")
	plain, err := url.PathUnescape(segment)
	return err == nil && (plain == "" || plain == "." || plain == "..")
}
