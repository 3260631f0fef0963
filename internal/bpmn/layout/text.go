package layout

import (
	"strings"
	"unicode"
)

// Labels are measured generously, since each modeller has its own font.
const (
	lineHeight  = 14
	narrowLabel = 100
	wideLabel   = 140
	widestLabel = 260
)

// roomyLabelBox is for text that may be an expression, whose long words should stay whole.
func roomyLabelBox(text string) Box {
	width := wideLabel
	for word := range strings.FieldsSeq(text) {
		width = max(width, min(textWidth(word), widestLabel))
	}
	return labelBox(text, width)
}

// labelBox is the size of a text that is wrapped at a width.
func labelBox(text string, width int) Box {
	words := strings.Fields(text)
	if len(words) == 0 {
		return Box{}
	}
	lines, used, widest := 1, 0, 0
	for _, word := range words {
		length := textWidth(word)
		if used > 0 && used+textWidth(" ")+length > width {
			lines, used = lines+1, 0
		} else if used > 0 {
			used += textWidth(" ")
		}
		for used += length; used > width; used -= width {
			lines, widest = lines+1, width
		}
		widest = max(widest, used)
	}
	return Box{Width: widest + widest%2 + labelGap, Height: lines * lineHeight}
}

func textWidth(text string) (width int) {
	for _, r := range text {
		switch {
		case strings.ContainsRune(" .,:;!'|ijlftI()[]", r):
			width += 4
		case strings.ContainsRune("mwMW@%", r), r > unicode.MaxLatin1 && !unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic):
			width += 12
		case unicode.IsUpper(r), unicode.IsSymbol(r):
			width += 9
		default:
			width += 7
		}
	}
	return width
}
