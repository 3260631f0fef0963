package server_test

var authoringRoles = map[string]string{}
