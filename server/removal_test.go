package server_test

var removalRoles = map[string]string{}
