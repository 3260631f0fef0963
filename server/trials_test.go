package server_test

var trialsRoles = map[string]string{}
