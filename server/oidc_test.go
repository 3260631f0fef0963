package server_test

var oidcRoles = map[string]string{}
