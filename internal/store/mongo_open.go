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

	"go.mongodb.org/mongo-driver/v2/bson"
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
	if err := d.awaitJournal(ctx); err != nil {
		_ = d.close() // the first error is the one to report
		return nil, fmt.Errorf("%s: %w", place, err)
	}
	db, err := newDB(ctx, d)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", place, err)
	}
	return db, nil
}

// awaitJournal greets the server, and makes sure that a write is in its journal before it is acknowledged.
// A standalone MongoDB 8.0 answers w:majority without that, even with j:true, and so loses writes if it is killed.
// There, w:1 is the same majority, and does wait.
func (d *mongoDriver) awaitJournal(ctx context.Context) error {
	var hello struct {
		ReplicaSet string `bson:"setName"`
		Router     string `bson:"msg"`
	}
	err := roundTrip(ctx, func(ctx context.Context) error {
		return d.db.RunCommand(ctx, bson.D{{Key: "hello", Value: 1}}).Decode(&hello)
	})
	if err == nil && hello.ReplicaSet == "" && hello.Router == "" {
		journaled := &writeconcern.WriteConcern{W: 1, Journal: new(true)}
		d.db = d.db.Client().Database(d.db.Name(), options.Database().SetWriteConcern(journaled))
	}
	return err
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
