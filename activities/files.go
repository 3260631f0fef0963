package activities

var fileOutcomes = []definition{}
