package api

// BPMNImport is what a BPMN file becomes. Nothing of it has been saved.
type BPMNImport struct {
	Documents []BPMNDocument `json:"documents" doc:"One for each process."`
}

// BPMNDocument is the draft that one process becomes.
type BPMNDocument struct {
	Name       string     `json:"name"`
	Title      string     `json:"title"`
	Definition string     `json:"definition" doc:"In YAML."`
	Needs      []BPMNNeed `json:"needs" doc:"What a person must fill in before it can be published."`
}

// BPMNNeed is something that the file does not say, and the draft marks with a todo.
type BPMNNeed struct {
	Step    string `json:"step,omitempty" doc:"Absent if it concerns the whole workflow."`
	Line    int    `json:"line" doc:"In the definition."`
	Element string `json:"element,omitempty" doc:"The id of the BPMN element that the step was made from."`
	Name    string `json:"name,omitempty" doc:"That element's name."`
	Message string `json:"message"`
}

// BPMNRefusal is an element that the language cannot express.
type BPMNRefusal struct {
	Element string `json:"element" doc:"The id of the BPMN element."`
	Name    string `json:"name,omitempty" doc:"The name of the BPMN element."`
	Reason  string `json:"reason"`
}
