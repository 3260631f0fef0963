package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/topology"
)

const (
	// callTimeout bounds a round trip, also to a server that accepts and never answers.
	callTimeout = 5 * time.Second
	// selectionTimeout is shorter, so that the error can say why no server was found.
	selectionTimeout = 4 * time.Second
)

const duplicateKeyCode = 11000

// documentCodes are the server's refusals that no repeat of the call would mend.
var documentCodes = []int{
	2,     // BadValue
	15,    // Overflow: nested too deeply
	22,    // InvalidBSON
	52,    // DollarPrefixedFieldName
	121,   // DocumentValidationFailure
	10334, // BSONObjectTooLarge
}

// roundTrip runs call under callTimeout, and says whose fault an error is.
func roundTrip(ctx context.Context, call func(context.Context) error) error {
	bounded, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return mongoFault(ctx, call(bounded))
}

func mongoFault(ctx context.Context, err error) error {
	if refusal, ok := errors.AsType[mongo.ServerError](err); ok && slices.ContainsFunc(documentCodes, refusal.HasErrorCode) {
		return err
	}
	// The library's own text describes the whole topology.
	if selection, ok := errors.AsType[topology.ServerSelectionError](err); ok {
		err = errors.New("no primary answered in time")
		for _, server := range selection.Desc.Servers {
			if server.LastError != nil {
				err = server.LastError
			}
		}
	}
	return unavailable(ctx, err)
}
