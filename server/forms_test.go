package server_test

var formsRoles = map[string]string{
	"POST /hooks/{name}":                   "anyone",
	"GET /api/v1/forms/{name}":             "anyone",
	"POST /api/v1/forms/{name}":            "anyone",
	"POST /api/v1/forms/{name}/uploads":    "anyone",
	"GET /api/v1/forms":                    "participant",
	"GET /api/v1/workflows/{name}/trigger": "operator",
	"GET /api/v1/workflows/{name}/secret":  "editor",
	"PUT /api/v1/workflows/{name}/secret":  "editor",
}
