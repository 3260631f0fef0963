package main

import (
	"context"
	"fmt"
	"math"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
)

// parcel is the step's `input`.
type parcel struct {
	Country string  `json:"country"`
	Kilos   float64 `json:"kilos"`
}

// offer is the step's output.
type offer struct {
	Reference string `json:"reference"`
	Cents     int    `json:"cents"`
}

var centsPerKilo = map[string]int{"DE": 120, "FR": 150, "US": 480}

func quote(ctx context.Context, p parcel) (offer, error) {
	rate, served := centsPerKilo[p.Country]
	if !served {
		// Any other error is tried again. The type becomes the step's error code.
		return offer{}, temporal.NewNonRetryableApplicationError(fmt.Sprintf("we do not ship to %q", p.Country), "no_route", nil)
	}
	// An activity runs at least once. Its ID is the step's idempotency key, which is the same for every try: hand it
	// to whatever must not happen twice.
	key := activity.GetInfo(ctx).ActivityID
	return offer{Reference: key, Cents: rate * int(math.Ceil(p.Kilos))}, nil
}
