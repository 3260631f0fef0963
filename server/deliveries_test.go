package server_test

var deliveriesRoles = map[string]string{
	"POST /api/v1/events":                          "operator",
	"GET /api/v1/events":                           "operator",
	"GET /api/v1/holds":                            "operator",
	"GET /api/v1/workflows/{name}/deliveries":      "operator",
	"GET /api/v1/workflows/{name}/deliveries/{id}": "operator",
	"GET /api/v1/workflows/{name}/held":            "operator",
	"POST /api/v1/workflows/{name}/held/release":   "operator",
	"POST /api/v1/workflows/{name}/held/discard":   "operator",
}
