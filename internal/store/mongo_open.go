package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"
)

const defaultDatabase = "looptrail"

// OpenMongo opens the store in the database that the URI's path names, or else
// in "looptrail". Writes are journaled and reads go to the primary, whatever the
// URI says. Its errors are one line, and never hold the password.
func OpenMongo(ctx context.Context, uri string) (*DB, error) {
	opts, database, err := mongoOptions(uri)
	if err != nil {
		return nil, err
	}
	place := "MongoDB at " + strings.Join(opts.Hosts, ",")
	client, err := mongo.Connect(opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", place, err)
	}
	d := &mongoDriver{db: client.Database(database), closeOnce: sync.OnceValue(func() error { return disconnect(client) })}
	if err := d.ping(ctx); err != nil {
		_ = d.close() // the first error is the one to report
		return nil, fmt.Errorf("%s: %w", place, err)
	}
	db, err := newDB(ctx, d)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", place, err)
	}
	return db, nil
}

func mongoOptions(uri string) (opts *options.ClientOptions, database string, err error) {
	// The library's complaints can quote a piece of the password, so they are not passed on.
	invalid := errors.New("the MongoDB URI is not valid: write mongodb://user:password@host:port/database?option=value, with any of @ : / ? % in the password percent-encoded")
	_, rest, _ := strings.Cut(uri, "://")
	rest, _, _ = strings.Cut(rest, "?")
	if strings.Count(rest, "@") > 1 {
		return nil, "", invalid
	}
	opts = options.Client().SetAppName("looptrail").SetServerSelectionTimeout(selectionTimeout).SetConnectTimeout(callTimeout).ApplyURI(uri)
	if err := opts.Validate(); err != nil {
		if lookup, ok := errors.AsType[*net.DNSError](err); ok {
			return nil, "", fmt.Errorf("MongoDB: %w: %w", ErrUnavailable, lookup)
		}
		if file, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, "", fmt.Errorf("the MongoDB URI names a file that cannot be read: %w", file)
		}
		return nil, "", invalid
	}
	_, path, _ := strings.Cut(rest, "/")
	if database, err = url.PathUnescape(path); err != nil {
		return nil, "", invalid
	}

	concern := writeconcern.Majority()
	if given := opts.WriteConcern; given != nil && given.W != nil && given.W != 0 {
		concern.W = given.W
	}
	concern.Journal = new(true)
	return opts.SetWriteConcern(concern).SetReadPreference(readpref.Primary()), cmp.Or(database, defaultDatabase), nil
}

// disconnect is brief, since with the server gone there is nobody to take leave of.
func disconnect(client *mongo.Client) error {
	ctx, cancel := context.WithTimeout(context.Background(), 250*time.Millisecond)
	defer cancel()
	return client.Disconnect(ctx)
}
