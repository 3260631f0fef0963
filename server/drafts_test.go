package server_test

var draftsRoles = map[string]string{}
