package server_test

var filesRoles = map[string]string{}
