package activities

import (
	"context"
	"errors"
	"path"
	"reflect"
	"strings"

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/domain/files"
	"github.com/looptrail/looptrail/internal/format/phrase"
	"github.com/looptrail/looptrail/internal/lang/outcome"
	"github.com/looptrail/looptrail/internal/lang/schema"
	"github.com/looptrail/looptrail/internal/store"
)

var fileListOutcome = typed(definition{
	spec: outcome.Spec{
		Type:        "file_list",
		Title:       "List files",
		Group:       outcome.Data,
		Description: "Lists the files in a folder.",
		Icon:        "FolderSearch",
		Summary:     fileListSummary,
		Harmless:    true,
		Output:      yields(schema.Object("", schema.List("files", schema.File("")), schema.Number("count"))),
	},
	mode: reading,
}, runFileList)

type fileListInput struct {
	Folder   string         `param:"folder,required" holds:"folder" doc:"A path such as /invoices. The folders inside it are not searched."`
	Name     *string        `param:"name,common" doc:"The name, in any letter case. A * stands for any text and a ? for one character. It must not be empty."`
	Metadata map[string]any `param:"metadata" doc:"Values that the file's metadata must have. A null matches a key that is absent."`
	Order    string         `param:"order" enum:"name,newest,oldest" doc:"Default: name."`
	Limit    int            `param:"limit" doc:"The most files to give. Default: all."`
}

const listPage = 1000

// onlyWildcards keeps brackets and backslashes in a name from meaning anything to path.Match.
var onlyWildcards = strings.NewReplacer(`\`, `\\`, `[`, `\[`)

// namePattern is a listing's name for path.Match. An empty one comes from missing data, and the next step may delete what is listed.
func namePattern(name *string) (string, []outcome.Fault) {
	switch {
	case name == nil:
		return "*", nil
	case *name == "":
		return "", []outcome.Fault{fault("name", "name is empty; write * to list every file")}
	}
	return onlyWildcards.Replace(*name), nil
}

func runFileList(ctx context.Context, r *Registry, _ outcome.Call, in fileListInput) (outcome.Result, error) {
	pattern, faults := namePattern(in.Name)
	if faults != nil {
		return refuse(faults), nil
	}
	pattern = files.SortName(pattern)
	folder, err := r.files.FindFolder(ctx, in.Folder)
	if errors.Is(err, store.ErrNotFound) {
		return failure(codeFileMissing, "there is no folder %q; check its spelling and letter case, or make it on the files page", folder), nil
	}
	if err != nil {
		return fileFailure("folder", err)
	}
	filter := files.Filter{Folder: folder, Order: in.Order, Limit: listPage, Keep: func(f *files.File) bool {
		named, _ := path.Match(pattern, f.Sort) // no such pattern is malformed
		return named && hasMetadata(f, in.Metadata)
	}}
	var found []*files.File
	for size := 0; ; {
		if in.Limit > 0 {
			filter.Limit = min(listPage, in.Limit-len(found))
		}
		page, next, err := r.files.List(ctx, filter)
		if err != nil {
			return outcome.Result{}, err
		}
		for _, f := range page {
			size += len(f.ID) + len(f.Name) + len(f.Folder) + len(f.Type) + len(f.Metadata)
		}
		if found = append(found, page...); size > outcome.MaxOutput {
			return failure(flow.CodeLimit, "the files in %q are past the limit of %d MiB for an output; give a limit, a name or metadata",
				folder, outcome.MaxOutput>>20), nil
		}
		if filter.Cursor = next; next == "" || in.Limit > 0 && len(found) == in.Limit {
			return outcome.Result{Output: map[string]any{"files": files.Values(found), "count": len(found)}}, nil
		}
	}
}

func hasMetadata(f *files.File, metadata map[string]any) bool {
	for key, wanted := range metadata {
		if !reflect.DeepEqual(f.Tags()[key], wanted) {
			return false
		}
	}
	return true
}

func fileListSummary(step outcome.Logged) string {
	found := members[struct{ Files []struct{} }](step.Output).Files
	if found == nil {
		return ""
	}
	return "Found " + phrase.Count(len(found), "file") + phrase.Fill(" in %s", members[struct{ Folder string }](step.Input).Folder)
}
