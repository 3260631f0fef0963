package bpmn

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"
	"golang.org/x/net/html"
)

// The bytes that are kept of a text, since many steps may repeat it.
const (
	maxName          = 1000
	maxAnnotation    = 2000
	maxDocumentation = 20_000
)

func clipped(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// excerpt puts text on one line that is short enough for a message.
func excerpt(text string) string {
	const most = 300
	return strings.Join(strings.Fields(clipped(text, most)), " ")
}

// sentences joins those that are not empty into a todo, which a fault can quote whole.
func sentences(texts ...string) string {
	const most = 1900
	return clipped(strings.Join(slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" }), " "), most)
}

// markup matches the HTML that tools put in documentation, mostly without declaring it.
var markup = regexp.MustCompile(`(?i)^<(!doctype|html|body|div|p|span|ul|ol|h\d)\b`)

// documentation returns what an element's authors wrote about it, as plain text.
func documentation(el *etree.Element) string {
	var texts []string
	for _, d := range children(el, "documentation") {
		text := clipped(content(d), maxDocumentation)
		if attr(d, "textFormat") == "text/html" || markup.MatchString(text) {
			text = withoutMarkup(text)
		}
		if text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n\n")
}

func withoutMarkup(source string) string {
	var text strings.Builder
	link, hidden := "", false
	for tokens := html.NewTokenizer(strings.NewReader(source)); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); {
		case token.Type == html.TextToken:
			if !hidden {
				text.WriteString(strings.ReplaceAll(token.Data, "\n", " "))
			}
		case token.Data == "style" || token.Data == "script":
			hidden = token.Type == html.StartTagToken
		case token.Data == "a":
			text.WriteString(link)
			link = ""
			if i := slices.IndexFunc(token.Attr, func(a html.Attribute) bool { return a.Key == "href" }); i >= 0 {
				link = " (" + token.Attr[i].Val + ")"
			}
		case slices.Contains([]string{"p", "br", "div", "li", "tr", "td", "h1", "h2", "h3", "h4"}, token.Data):
			text.WriteByte('\n')
		}
	}
	var lines []string
	for line := range strings.Lines(text.String()) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, "\n")
}

// describe names an element for a person.
func describe(el *etree.Element) string {
	if name := nameOf(el); name != "" {
		return fmt.Sprintf("%q", excerpt(name))
	}
	return fmt.Sprintf("the %s %s", kindInWords(el, " "), excerpt(attr(el, "id")))
}

func kindInWords(el *etree.Element, separator string) string {
	return strings.ToLower(wordBorder.ReplaceAllString(el.Tag, "${1}"+separator+"${2}"))
}
