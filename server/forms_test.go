package server_test

var formsRoles = map[string]string{}
