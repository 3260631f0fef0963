package bpmn

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/beevik/etree"
	"go.yaml.in/yaml/v4"

	"github.com/looptrail/looptrail/internal/field"
)

var fieldTypes = map[string]field.Type{
	"": field.Text, "string": field.Text, "long": field.Number, "double": field.Number, "boolean": field.Checkbox, "date": field.Date, "enum": field.Choice,
}

// formOf returns the fields of a form that Camunda 7, Activiti or Flowable has put in the diagram, and the variables that they set.
func formOf(el *etree.Element) (fields *yaml.Node, variables []string, doubt string) {
	fields = sequence()
	for _, written := range append(extensions(extension(el, "formData"), "formField"), extensions(el, "formProperty")...) {
		name, required, writable := cmp.Or(attr(written, "variable"), attr(written, "id")), isTrue(attr(written, "required")), attr(written, "writable") != "false"
		for _, constraint := range extensions(extension(written, "validation"), "constraint") {
			switch rule := attr(constraint, "name"); rule {
			case "required":
				required = true
			case "readonly":
				writable = false
			default:
				doubt = fmt.Sprintf("Check the fields: the rule %q of %q is not imported.", excerpt(rule), excerpt(name))
			}
		}
		if name == "" || !writable || slices.Contains(variables, name) {
			continue
		}
		var options []string
		for _, option := range extensions(written, "value") {
			if id := attr(option, "id"); id != "" && !slices.Contains(options, id) {
				options = append(options, id)
			}
		}
		kind, known := fieldTypes[attr(written, "type")]
		if !known || kind == field.Choice && len(options) == 0 {
			kind, doubt = field.Text, fmt.Sprintf("Check the fields: %q is of the type %q in the diagram.", excerpt(name), excerpt(attr(written, "type")))
		}
		f := mapping()
		f.Style = yaml.FlowStyle
		putKey(f, "name", verbatim(name))
		putText(f, "type", string(kind))
		if title := cmp.Or(attr(written, "label"), nameOf(written)); title != "" {
			putKey(f, "title", verbatim(title))
		}
		if kind == field.Choice {
			putKey(f, "options", inlineList(options...))
		}
		if required {
			putKey(f, "required", bare("true"))
		}
		if preset := cmp.Or(attr(written, "defaultValue"), attr(written, "default")); preset != "" && !putDefault(f, kind, preset, options) {
			doubt = fmt.Sprintf("Check the fields: the default `%s` of %q is not imported.", excerpt(preset), excerpt(name))
		}
		fields.Content, variables = append(fields.Content, f), append(variables, name)
	}
	zeebe := extension(el, "formDefinition")
	if form := cmp.Or(vendorAttr(el, "formKey", "formRef"), attr(zeebe, "formId"), attr(zeebe, "formKey"), attr(zeebe, "externalReference")); form != "" && len(variables) == 0 {
		doubt = fmt.Sprintf("Add the fields of the form `%s`, which is not imported.", excerpt(form))
	}
	return fields, variables, doubt
}

var decimal = regexp.MustCompile(`^-?(0|[1-9]\d{0,17})(\.\d+)?$`)

// putDefault gives a field its default, and reports whether that is a plain value of its type.
func putDefault(f *yaml.Node, kind field.Type, preset string, options []string) bool {
	switch {
	case kind == field.Text && !isExpression(preset), kind == field.Choice && slices.Contains(options, preset):
		putKey(f, "default", verbatim(preset))
	case kind == field.Number && decimal.MatchString(preset), kind == field.Checkbox && (preset == "true" || preset == "false"):
		putKey(f, "default", bare(preset))
	default:
		return false
	}
	return true
}
