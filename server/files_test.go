package server_test

var filesRoles = map[string]string{
	"POST /api/v1/uploads":           "participant",
	"GET /api/v1/files/{id}":         "participant",
	"GET /api/v1/files/{id}/content": "participant",
	"GET /api/v1/files":              "operator",
	"POST /api/v1/files":             "operator",
	"PATCH /api/v1/files/{id}":       "operator",
	"GET /api/v1/folders":            "operator",
	"POST /api/v1/folders":           "operator",
	"DELETE /api/v1/folders":         "operator",
	"DELETE /api/v1/files/{id}":      "editor",
}
