package server_test

var bpmnRoles = map[string]string{}
