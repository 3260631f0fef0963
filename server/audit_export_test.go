package server

// IsAudited reports whether the audit log keeps the calls of the route with an id.
func IsAudited(id string) bool { return auditedRoutes[id].name != "" }

// AuditedRoutes counts the routes whose calls it keeps.
func AuditedRoutes() int { return len(auditedRoutes) }
