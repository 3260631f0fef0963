package server_test

var connectionsRoles = map[string]string{}
