package activities

var linkOutcomes = []definition{}

// Links is what the outcomes that reach other executions need of the engine.
type Links interface{}
