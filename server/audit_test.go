package server_test

var auditRoles = map[string]string{}
