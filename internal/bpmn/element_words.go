package bpmn

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"
	"golang.org/x/net/html"
)

// markup matches the HTML that tools put in documentation, mostly without declaring it.
var markup = regexp.MustCompile(`(?i)^<(!doctype|html|body|div|p|span|ul|ol|h\d)\b`)

// documentation returns what an element's authors wrote about it, as plain text.
func documentation(el *etree.Element) string {
	var texts []string
	for _, d := range children(el, "documentation") {
		text := content(d)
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
