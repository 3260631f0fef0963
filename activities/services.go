package activities

var serviceOutcomes = []definition{}
