package server_test

var connectionsRoles = map[string]string{
	"GET /api/v1/connections":           "editor",
	"GET /api/v1/connections/{name}":    "editor",
	"PUT /api/v1/connections/{name}":    "admin",
	"DELETE /api/v1/connections/{name}": "admin",
}
