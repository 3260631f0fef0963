package server_test

var authoringRoles = map[string]string{
	"GET /api/v1/catalogue": "operator",
}
