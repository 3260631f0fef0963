package server_test

var authoringRoles = map[string]string{
	"GET /api/v1/catalogue":                 "operator",
	"POST /api/v1/workflows/{name}/inspect": "editor",
}
