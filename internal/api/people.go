package api

import "time"

// RequestedWith is the header that a browser's calls carry, with any value. Another site's page cannot send it.
const RequestedWith = "X-Requested-With"

// SignedInAs is the header by which a page names the person it shows. Tabs share a session, so that may have become
// someone else's.
const SignedInAs = "X-Signed-In-As"

// NameKind tells what a name stands for. People and groups share one namespace.
type NameKind string

// The kinds of names.
const (
	PersonName NameKind = "person"
	GroupName  NameKind = "group"
)

// Me is the caller, as they see themselves.
type Me struct {
	Caller
	DisplayName  string `json:"displayName"`
	BuiltIn      bool   `json:"builtIn" doc:"True for the server's own token and the demo's visitor, which have no password or API tokens."`
	SingleSignOn bool   `json:"singleSignOn,omitempty" doc:"They sign in through the identity provider."`
}

// DirectoryEntry is what everyone may know of a person or group.
type DirectoryEntry struct {
	Name        string   `json:"name"`
	DisplayName string   `json:"displayName"`
	Kind        NameKind `json:"kind" enum:"person,group"`
	Disabled    bool     `json:"disabled"`
}

// NameFilter selects people or groups.
type NameFilter struct {
	Page
	Search string `query:"q" maxLength:"254" doc:"Part of a name or display name, in any letter case."`
}

// PersonFilter selects accounts.
type PersonFilter struct {
	NameFilter
	Group string `query:"group" maxLength:"254" doc:"Only those in this group."`
}

// Person is an account, as an administrator sees it.
type Person struct {
	Name         string    `json:"name"`
	DisplayName  string    `json:"displayName"`
	Email        string    `json:"email,omitempty" doc:"Where they are told of their tasks."`
	Role         Role      `json:"role" enum:"participant,operator,editor,admin"`
	Groups       []string  `json:"groups"`
	Disabled     bool      `json:"disabled"`
	HasPassword  bool      `json:"hasPassword" doc:"Without one, or single sign-on, they cannot sign in."`
	SingleSignOn bool      `json:"singleSignOn,omitempty" doc:"They sign in through the identity provider."`
	CreatedAt    time.Time `json:"createdAt"`
}

// NewPerson makes an account.
type NewPerson struct {
	Name        string   `json:"name" doc:"A user name or e-mail address. It is stored in lower case, and never changes."`
	DisplayName string   `json:"displayName,omitempty" doc:"The name, unless given."`
	Email       string   `json:"email,omitempty" doc:"The name, unless given, if that is an address."`
	Role        Role     `json:"role,omitempty" enum:"participant,operator,editor,admin" doc:"participant, unless given."`
	Groups      []string `json:"groups,omitempty" doc:"A group that does not exist is made."`
	Password    string   `json:"password,omitempty" doc:"Leave it out to let them choose one, by a link."`
}

// PersonChange changes what it names, and leaves the rest.
type PersonChange struct {
	DisplayName *string   `json:"displayName,omitempty"`
	Email       *string   `json:"email,omitempty" doc:"Empty leaves the name, if that is an address."`
	Role        *Role     `json:"role,omitempty" enum:"participant,operator,editor,admin"`
	Groups      *[]string `json:"groups,omitempty" doc:"All their groups. One that does not exist is made."`
	Disabled    *bool     `json:"disabled,omitempty"`
}

// Group is a name for several people.
type Group struct {
	Name        string `json:"name"`
	DisplayName string `json:"displayName"`
	Disabled    bool   `json:"disabled"`
	Members     int    `json:"members" doc:"How many enabled people are in it."`
}

// NewGroup makes a group.
type NewGroup struct {
	Name        string `json:"name"`
	DisplayName string `json:"displayName,omitempty" doc:"The name, unless given."`
}

// GroupChange changes what it names, and leaves the rest.
type GroupChange struct {
	DisplayName *string `json:"displayName,omitempty"`
	Disabled    *bool   `json:"disabled,omitempty" doc:"Only a group that nobody is in can be disabled."`
}

// Credentials sign a person in.
type Credentials struct {
	Name     string `json:"name"`
	Password string `json:"password"`
}

// PasswordChange replaces the caller's password.
type PasswordChange struct {
	Current string `json:"current"`
	New     string `json:"new"`
}

// PasswordLink lets its holder choose a person's password, once.
type PasswordLink struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// LinkPurpose is what a link to /welcome does.
type LinkPurpose string

// The purposes of links.
const (
	SetupLink LinkPurpose = "setup"    // creates the first administrator
	ResetLink LinkPurpose = "password" // sets a person's password
	DemoLink  LinkPurpose = "demo"     // enters the demo
)

// LinkKey is what follows the # in a link to /welcome.
type LinkKey struct {
	Key string `json:"key"`
}

// Welcome says what a link would do.
type Welcome struct {
	Purpose     LinkPurpose `json:"purpose" enum:"setup,password,demo"`
	Name        string      `json:"name,omitempty" doc:"Whose password it sets."`
	DisplayName string      `json:"displayName,omitempty"`
}

// Acceptance uses a link.
type Acceptance struct {
	Key         string `json:"key"`
	Name        string `json:"name,omitempty" doc:"For setup."`
	DisplayName string `json:"displayName,omitempty" doc:"For setup."`
	Password    string `json:"password,omitempty" doc:"For setup and password."`
}

// Token describes an API token, which acts as its owner.
type Token struct {
	ID         string     `json:"id"`
	Name       string     `json:"name"`
	CreatedAt  time.Time  `json:"createdAt"`
	LastUsedAt *time.Time `json:"lastUsedAt,omitempty" doc:"To the minute. Absent if it was never used."`
}

// NewToken makes an API token.
type NewToken struct {
	Name string `json:"name" doc:"What it is for."`
}

// IssuedToken is a new API token.
type IssuedToken struct {
	Token
	Secret string `json:"secret" doc:"The bearer token. It is never shown again."`
}

// Done is the reply of a call that has nothing to tell.
type Done struct{}
