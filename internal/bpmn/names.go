package bpmn

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxSlug leaves room for a suffix within the 64 characters of an id.
const maxSlug = 40

// kindWord matches the kinds of element as tools spell them in ids, but not a name such as orderProcess.
const kindWord = `(bpmn_?|my|sub|call|user|manual|service|script|send|receive|businessrule|start|end|boundary|intermediate|catch|throw|exclusive|parallel|inclusive|eventbased)*` +
	`(process|activity|task|event|gateway)`

var (
	plainLetters = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ı", "i", "þ", "th", "ð", "d", "'", "", "’", "")
	notInSlug    = regexp.MustCompile(`[^a-z0-9]+`)
	wordBorder   = regexp.MustCompile(`([a-z])([A-Z])`)
	// generatedID matches what tools make up, such as Process_0x7kq2d, sid-3F2A91C4 or _6-52.
	generatedID = regexp.MustCompile(`(?i)^(` + kindWord + `|id|sid|wfp)?([^a-z]*$|[_-].*\d)|^shape_|[0-9a-f]{8}`)
	// danglingWords are those that a name is not cut after.
	danglingWords = regexp.MustCompile(`([_-](a|an|and|at|by|for|from|in|of|on|or|the|to|with))+$`)
)

// slug makes lower-case ASCII words of a name. It is "" for a name that is mostly in another script.
func slug(name, separator string) string {
	latin, other := 0, 0
	plain := strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r):
			return -1
		case unicode.Is(unicode.Latin, r):
			latin++
		case unicode.IsLetter(r):
			other++
		}
		return r
	}, norm.NFKD.String(plainLetters.Replace(strings.ToLower(name))))
	if other > latin {
		return ""
	}
	text := strings.Trim(notInSlug.ReplaceAllString(plain, separator), separator)
	if len(text) > maxSlug {
		text = text[:cmp.Or(max(strings.LastIndex(text[:maxSlug+1], separator), 0), maxSlug)]
		text = danglingWords.ReplaceAllString(text, "")
	}
	return text
}

// slugOfID is the slug of an id that a person chose, as in approveInvoice, and else "".
func slugOfID(id, separator string) string {
	if generatedID.MatchString(id) {
		return ""
	}
	return slug(wordBorder.ReplaceAllString(id, "$1 $2"), separator)
}

// names hands out names that differ. Each that is taken holds the last number given to one like it.
type names map[string]int

func (n names) take(wanted, separator string) string {
	name := wanted
	for n[name] > 0 {
		n[wanted]++
		name = wanted + separator + strconv.Itoa(n[wanted])
	}
	n[name] = 1
	return name
}
