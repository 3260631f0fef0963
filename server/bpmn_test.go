package server_test

var bpmnRoles = map[string]string{
	"POST /api/v1/bpmn/import":          "editor",
	"GET /api/v1/workflows/{name}/bpmn": "operator",
}
