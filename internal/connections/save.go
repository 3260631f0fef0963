package connections

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/secret"
	"github.com/looptrail/looptrail/internal/store"
)

// ErrExists means that a connection that was to be new is not.
var ErrExists = errors.New("the connection exists")

// SaveOptions says who saves a connection, and whether that may replace one.
type SaveOptions struct {
	By      string
	OnlyNew bool
}

// Save makes or replaces a connection. If it fails with an *UnfitError, a *secret.KeyError or ErrExists, it has changed nothing.
func (s *Store) Save(ctx context.Context, name string, given api.ConnectionInput, options SaveOptions) (api.Connection, error) {
	if err := check(name, &given); err != nil {
		return api.Connection{}, err
	}
	if given.TaskMail {
		if other, err := s.ForTaskMail(ctx); err != nil {
			return api.Connection{}, err
		} else if other != nil && other.ID != name {
			return api.Connection{}, unfit("the connection %q tells people of their tasks already; turn that off first", other.ID)
		}
	}
	for {
		c, err := s.connections.Get(ctx, name)
		if errors.Is(err, store.ErrNotFound) {
			c, err = &Connection{Meta: store.Meta{ID: name}}, nil
		} else if err == nil && options.OnlyNew {
			err = ErrExists
		}
		if err == nil {
			err = s.replace(c, given)
		}
		if err != nil {
			return api.Connection{}, err
		}
		c.UpdatedAt, c.UpdatedBy = time.Now().UTC().Truncate(time.Millisecond), options.By
		if err := s.connections.Save(ctx, c); !errors.Is(err, store.ErrConflict) {
			return s.view(c), err
		}
	}
}

// replace gives c its new settings. A stored secret is kept only while it goes where it went before.
func (s *Store) replace(c *Connection, given api.ConnectionInput) error {
	moved := destination(c.ConnectionSettings) != destination(given.ConnectionSettings)
	renew := func(sealed *secret.Sealed, field, text string, needed bool) (err error) {
		switch {
		case text != "":
			*sealed, err = s.Vault.Seal(c.owner(), text)
		case needed && *sealed == "":
			err = unfit("a connection of the kind %s needs %s", given.Kind, field)
		case needed && moved:
			err = unfit("the kind, the host or the token URL has changed, and a stored secret goes to no new place; give %s again", field)
		case moved:
			*sealed = ""
		}
		return err
	}
	needsSecret := given.Kind != api.NoAuth && given.Kind != api.OAuthRefresh && (given.Kind != api.SMTP || given.Username != "")
	if err := renew(&c.Secret, "secret", given.Secret, needsSecret); err != nil {
		return err
	}
	if err := renew(&c.RefreshToken, "refreshToken", given.RefreshToken, given.Kind == api.OAuthRefresh); err != nil {
		return err
	}
	if given.Kind == api.SMTP && given.Username == "" {
		c.Secret = ""
	}
	if moved || given.Secret != "" || given.RefreshToken != "" || asksFor(c.ConnectionSettings) != asksFor(given.ConnectionSettings) {
		c.Grant = grant{}
	}
	c.ConnectionSettings = given.ConnectionSettings
	return nil
}

// destination is where a connection's secrets go.
func destination(s api.ConnectionSettings) [4]string {
	base := baseOf(s)
	return [4]string{string(s.Kind), base.Scheme, base.Host, s.TokenURL}
}

// asksFor is what an access token is issued for.
func asksFor(s api.ConnectionSettings) [3]string {
	return [3]string{s.ClientID, s.Audience, strings.Join(s.Scopes, " ")}
}

// Base is the connection's URL. The caller may change it.
func (c *Connection) Base() *url.URL { return baseOf(c.ConnectionSettings) }

func baseOf(s api.ConnectionSettings) *url.URL {
	base, _ := url.Parse(s.URL) // it was checked when it was saved
	return base
}
