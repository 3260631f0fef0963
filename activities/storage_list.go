package activities

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/format/jsonval"
	"github.com/looptrail/looptrail/internal/lang/outcome"
	"github.com/looptrail/looptrail/internal/lang/schema"
	"github.com/looptrail/looptrail/internal/platform/storage"
)

var storageListOutcome = typed(definition{
	spec: outcome.Spec{
		Type:        "storage_list",
		Title:       "List files on S3 or SFTP",
		Group:       outcome.Services,
		Description: "Lists the files in a folder of a bucket or of an SFTP server.",
		Icon:        "FolderSearch",
		Keywords:    storageKeywords("directory", "prefix"),
		Summary:     fileListSummary,
		Harmless:    true,
		Check:       checkRemote("folder", false),
		Output: yields(schema.Object("",
			schema.List("files", schema.Object("", schema.Text("path"), schema.Text("name"), schema.Number("size"),
				schema.Time("modified"))),
			schema.List("folders", schema.Text("")), schema.Number("count"))),
	},
	mode: reading,
}, runStorageList)

type storageListInput struct {
	Connection string        `param:"connection,required" holds:"storage" doc:"A connection of the kind s3 or sftp."`
	Folder     string        `param:"folder,common" doc:"A path such as reports/2031. Default: the top."`
	Name       *string       `param:"name,common" doc:"The name, in any letter case. A * stands for any text and a ? for one character. It must not be empty."`
	Recursive  bool          `param:"recursive" title:"Include subfolders" doc:"True lists the files of the folders inside it too."`
	MinAge     time.Duration `param:"min_age" title:"Unchanged for" doc:"Leaves out files that changed less than this long ago, and may still be being written."`
	MaxFiles   int           `param:"max_files" title:"Fail past this many files" doc:"The step fails if it would give more files than this. Default: 10000."`
}

const (
	usualMaxFiles = 10_000
	entryOverhead = 80 // the bytes of an entry's JSON, beside its path and name
)

func runStorageList(ctx context.Context, r *Registry, call outcome.Call, in storageListInput) (outcome.Result, error) {
	var found []storage.Entry
	count, size, limit := 0, 0, cmp.Or(in.MaxFiles, usualMaxFiles)
	pattern, faults := namePattern(in.Name)
	if faults != nil {
		return refuse(faults), nil
	}
	pattern = strings.ToLower(pattern)
	take := func(entry storage.Entry) error {
		if !entry.Folder {
			named, _ := path.Match(pattern, strings.ToLower(baseName(entry.Path))) // no such pattern is malformed
			if !named || in.MinAge > 0 && call.Now.Sub(entry.Modified) < in.MinAge {
				return nil
			}
			count++
		}
		switch found, size = append(found, entry), size+len(entry.Path)+len(baseName(entry.Path))+entryOverhead; {
		case count > limit:
			return flow.Errorf(flow.CodeLimit, "it has more than %d files; give a narrower folder or name, or raise max_files", limit)
		case size > outcome.MaxOutput:
			return flow.Errorf(flow.CodeLimit, "the list is past the limit of %d MiB; give a narrower folder or name",
				outcome.MaxOutput>>20)
		}
		return nil
	}
	result, err := r.useStorage(ctx, call, in.Connection, fmt.Sprintf("list %.200q", cmp.Or(in.Folder, "/")),
		func(ctx context.Context, remote storage.Store) (any, error) {
			return nil, remote.List(ctx, in.Folder, in.Recursive, take)
		})
	if err != nil || result.Error != nil || result.Delay != nil {
		return result, err
	}
	if err := reserveOutput(ctx, size, size*jsonval.UsualWeight/2); ctx.Err() != nil {
		return result, ctx.Err()
	} else if err != nil {
		return sessionFailure("the list cannot be kept", err), nil
	}
	slices.SortFunc(found, func(a, b storage.Entry) int { return strings.Compare(a.Path, b.Path) })
	listing, folders := make([]any, 0, count), []any{}
	for _, entry := range found {
		if entry.Folder {
			folders = append(folders, entry.Path)
			continue
		}
		listing = append(listing, map[string]any{
			"path": entry.Path, "name": baseName(entry.Path), "size": int(entry.Size),
			"modified": entry.Modified.UTC().Format(time.RFC3339),
		})
	}
	return outcome.Result{Output: map[string]any{"files": listing, "folders": folders, "count": count}}, nil
}
