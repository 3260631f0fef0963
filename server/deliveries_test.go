package server_test

var deliveriesRoles = map[string]string{}
