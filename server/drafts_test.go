package server_test

var draftsRoles = map[string]string{
	"POST /api/v1/workflows/{name}/check": "editor",
	"GET /api/v1/examples":                "editor",
}
