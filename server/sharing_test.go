package server_test

var sharingRoles = map[string]string{}
