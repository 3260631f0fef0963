package connections

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/netguard"
	"github.com/looptrail/looptrail/internal/secret"
	"github.com/looptrail/looptrail/internal/store"
)

const (
	tokenLimit = 20 * time.Second // for the provider's answer
	// claimLease outlasts tokenLimit, so that no two processes spend one refresh token.
	claimLease = 30 * time.Second
	claimPoll  = 100 * time.Millisecond
	// keepLimit is how long a token is offered to a store that is down.
	keepLimit = time.Hour
)

// grant is the access token that all processes share, and the claim of the one that is asking for the next.
type grant struct {
	AccessToken  secret.Sealed `json:"accessToken,omitempty"`
	RenewAt      time.Time     `json:"renewAt,omitempty"` // zero if the provider named no expiry
	Claim        string        `json:"claim,omitempty"`
	ClaimedUntil time.Time     `json:"claimedUntil,omitempty"`
}

func (g grant) usable(stale secret.Sealed) bool {
	return g.AccessToken != "" && g.AccessToken != stale && (g.RenewAt.IsZero() || time.Now().Before(g.RenewAt))
}

// TokenError says why a connection got no access token. It quotes no secret.
type TokenError struct {
	Reason string
	// Passing is true if asking again may help.
	Passing bool
}

func (e *TokenError) Error() string { return e.Reason }

// withToken returns c with an access token other than stale.
func (s *Store) withToken(ctx context.Context, c *Connection, transport http.RoundTripper, stale secret.Sealed) (*Connection, error) {
	if c.Grant.usable(stale) {
		return c, nil
	}
	// The renewal outlives its caller, since a refresh token that was rotated and not stored is lost.
	renewal := s.renewals.DoChan(c.ID+" "+string(stale), func() (any, error) {
		return s.renew(context.WithoutCancel(ctx), c.ID, transport, stale)
	})
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case done := <-renewal:
		if done.Err != nil {
			return nil, done.Err
		}
		renewed := done.Val.(*Connection)
		if destination(renewed.ConnectionSettings) != destination(c.ConnectionSettings) {
			return nil, changedMeanwhile(c.ID)
		}
		return renewed, nil
	}
}

func changedMeanwhile(name string) error {
	return &TokenError{Reason: fmt.Sprintf("the connection %s was changed while it asked for an access token", name), Passing: true}
}

// renew waits for the token that another process is asking for, or claims the right to ask.
func (s *Store) renew(ctx context.Context, name string, transport http.RoundTripper, stale secret.Sealed) (*Connection, error) {
	for {
		c, err := s.Find(ctx, name)
		switch {
		case err != nil || c.Grant.usable(stale):
			return c, err
		case c.TokenURL == "":
			return nil, changedMeanwhile(name)
		case time.Now().Before(c.Grant.ClaimedUntil):
			time.Sleep(claimPoll)
			continue
		}
		o, err := s.open(c)
		if err != nil {
			return nil, err
		}
		c.Grant.Claim, c.Grant.ClaimedUntil = rand.Text(), time.Now().Add(claimLease)
		if err := s.connections.Save(ctx, c); errors.Is(err, store.ErrConflict) {
			continue
		} else if err != nil {
			return nil, err
		}
		token, refusal := askForToken(ctx, c, o, transport)
		kept, err := s.keep(ctx, c, token)
		if refusal != nil {
			return nil, tokenError(c, o, refusal)
		}
		return kept, err
	}
}

// keep stores a token, or nil, and ends the claim that asked held.
func (s *Store) keep(ctx context.Context, asked *Connection, token *oauth2.Token) (*Connection, error) {
	next, rotated, err := s.sealToken(asked, token)
	if err != nil {
		return nil, err
	}
	for end := time.Now().Add(keepLimit); ; time.Sleep(time.Second) {
		var kept *Connection
		err := s.connections.Update(ctx, asked.ID, func(c *Connection) {
			if rotated != "" && c.RefreshToken == asked.RefreshToken {
				c.RefreshToken = rotated
			}
			if kept = nil; c.Grant.Claim == asked.Grant.Claim {
				c.Grant, kept = next, c
			}
		})
		switch {
		case errors.Is(err, store.ErrUnavailable) && rotated != "" && time.Now().Before(end):
		case errors.Is(err, store.ErrNotFound), err == nil && kept == nil:
			return nil, changedMeanwhile(asked.ID)
		default:
			return kept, err
		}
	}
}

func (s *Store) sealToken(c *Connection, token *oauth2.Token) (next grant, rotated secret.Sealed, err error) {
	if token == nil {
		return grant{}, "", nil
	}
	if !token.Expiry.IsZero() {
		next.RenewAt = token.Expiry.Add(-min(time.Until(token.Expiry)/10, time.Minute))
	}
	next.AccessToken, err = s.Vault.Seal(c.owner(), token.AccessToken)
	if err == nil && c.Kind == api.OAuthRefresh && token.RefreshToken != "" {
		rotated, err = s.Vault.Seal(c.owner(), token.RefreshToken)
	}
	return next, rotated, err
}

// askForToken names the client in a header, and if that is refused, in the form. The library's own probing would
// send a refresh token again after any fault, and report an outage as the second request's refusal.
func askForToken(ctx context.Context, c *Connection, o opened, transport http.RoundTripper) (*oauth2.Token, error) {
	ctx, cancel := context.WithTimeout(ctx, tokenLimit)
	defer cancel()
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: transport, CheckRedirect: stay})

	ask := func(style oauth2.AuthStyle) (*oauth2.Token, error) {
		if c.Kind == api.OAuthRefresh {
			config := oauth2.Config{ClientID: c.ClientID, ClientSecret: o.secret, Endpoint: oauth2.Endpoint{TokenURL: c.TokenURL, AuthStyle: style}}
			return config.TokenSource(ctx, &oauth2.Token{RefreshToken: o.refreshToken}).Token()
		}
		config := clientcredentials.Config{ClientID: c.ClientID, ClientSecret: o.secret, TokenURL: c.TokenURL, Scopes: c.Scopes, AuthStyle: style}
		if c.Audience != "" {
			config.EndpointParams = url.Values{"audience": {c.Audience}}
		}
		return config.Token(ctx)
	}
	if o.secret == "" { // a public client
		return ask(oauth2.AuthStyleInParams)
	}
	token, err := ask(oauth2.AuthStyleInHeader)
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	if !refused || passing(refusal.Response.StatusCode) || refusal.ErrorCode == "invalid_grant" || refusal.ErrorCode == "invalid_scope" {
		return token, err
	}
	return ask(oauth2.AuthStyleInParams)
}

// clientBasic is how OAuth2 names a client in a header.
func clientBasic(id, clientSecret string) string {
	return basic(url.QueryEscape(id), url.QueryEscape(clientSecret))
}

func passing(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

func tokenError(c *Connection, o opened, err error) error {
	cause, again := err.Error(), true
	if refused, ok := errors.AsType[*netguard.RefusedError](err); ok {
		cause, again = refused.Error(), false
	} else if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		status := refusal.Response.StatusCode
		cause = strings.TrimSpace(fmt.Sprintf("it answered %d %s %s", status, refusal.ErrorCode, refusal.ErrorDescription))
		if again = passing(status); !again {
			cause += "; check the connection's token URL, client and secrets"
		}
	}
	return &TokenError{Passing: again, Reason: fmt.Sprintf("the connection %s got no access token from %s: %.500s", c.ID, c.TokenURL, o.redactor(c).Text(cause))}
}
