package server

import (
	"context"
	"log/slog"
	"maps"
	"mime"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"

	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/audit"
)

var exportTypes = map[string]string{api.AuditCSV: "text/csv", api.AuditJSONLines: jsonLinesType}

func (s *service) addAudit(routes huma.API) {
	add(routes, route{
		id: "listAudit", needs: api.Admin, method: http.MethodGet, path: "/audit",
		summary: "List what people did, newest first; a page may be short, or empty, and yet have a next",
	}, s.listAudit)
	add(routes, route{
		id: "listAuditActions", needs: api.Admin, method: http.MethodGet, path: "/audit/actions", summary: "List the actions that the audit log records",
	}, listAuditActions)

	r := route{id: "exportAudit", needs: api.Admin, method: http.MethodGet, summary: "Download the audit log, oldest first"}
	operation := r.operation(routes, api.Prefix+"/audit/export")
	operation.Responses["200"] = &huma.Response{Content: map[string]*huma.MediaType{
		exportTypes[api.AuditCSV]:       {Schema: &huma.Schema{Type: huma.TypeString}},
		exportTypes[api.AuditJSONLines]: {Schema: schemaOf[api.AuditEntry](routes)},
	}}
	huma.Register(routes, operation, func(ctx context.Context, in *auditExportInput) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(reply huma.Context) { s.exportAudit(ctx, reply, in) }}, nil
	})
}

type auditInput struct {
	api.AuditFilter
	api.Page
}

func (s *service) listAudit(ctx context.Context, in *auditInput) (api.List[api.AuditEntry], error) {
	return s.engine.Audit.List(ctx, audit.Query{AuditFilter: in.AuditFilter, Page: in.Page})
}

func listAuditActions(context.Context, *struct{}) (api.List[api.AuditAction], error) {
	names := mapped(slices.Collect(maps.Values(auditedRoutes)), func(a action) string { return a.name })
	slices.Sort(names)
	return api.List[api.AuditAction]{Items: mapped(slices.Compact(names), func(name string) api.AuditAction { return api.AuditAction{Name: name} })}, nil
}

type auditExportInput struct {
	api.AuditFilter
	Format string `query:"format" enum:"csv,jsonl" default:"csv" doc:"jsonl is one JSON object on each line."`
}

func (s *service) exportAudit(ctx context.Context, reply huma.Context, in *auditExportInput) {
	c := humagin.Unwrap(reply)
	c.Header("Content-Type", exportTypes[in.Format]+"; charset=utf-8")
	c.Header("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": "audit." + in.Format}))
	switch err := s.engine.Audit.Export(ctx, c.Writer, in.AuditFilter, in.Format); {
	case err == nil:
	case !c.Writer.Written():
		c.Header("Content-Disposition", "")
		abort(c, problemOf(ctx, reply.Operation().OperationID, err))
	default:
		slog.Warn("an export of the audit log broke off", "error", err)
		panic(http.ErrAbortHandler) // so that part of the log cannot pass for all of it
	}
}
