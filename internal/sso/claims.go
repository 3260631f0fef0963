package sso

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/people"
)

const (
	emailClaim    = "email"
	verifiedClaim = "email_verified"
)

// claims is the provider's JSON.
type claims map[string]any

// at finds a claim by its name, which may well hold dots, or else by a path such as realm_access.roles.
func (c claims) at(name string) any {
	if value, found := c[name]; found {
		return value
	}
	outer, rest, _ := strings.Cut(name, ".")
	if inner, ok := c[outer].(map[string]any); ok {
		return claims(inner).at(rest)
	}
	return nil
}

func (c claims) text(name string) string {
	text, _ := c.at(name).(string)
	return text
}

// list takes a list of names, one name, or an object whose keys are the names.
func (c claims) list(name string) (names []string) {
	switch value := c.at(name).(type) {
	case string:
		return []string{value}
	case map[string]any:
		return slices.Sorted(maps.Keys(value))
	case []any:
		for _, item := range value {
			if text, ok := item.(string); ok {
				names = append(names, text)
			}
		}
	}
	return names
}

func (p *Provider) profile(issuer, subject string, said claims) (people.Profile, error) {
	profile := people.Profile{
		Issuer: issuer, Subject: subject, Name: said.text(p.config.NameClaim), DisplayName: said.text("name"), Email: said.text(emailClaim),
		Role: p.rules.defaultRole, RoleIsLive: len(p.rules.roles) > 0,
	}
	// Some providers send it as text. Those that manage their people's addresses may not send it at all.
	verified := said[verifiedClaim]
	if verified == false || verified == "false" {
		profile.Email = ""
	}
	switch byEmail := p.config.NameClaim == emailClaim; {
	case profile.Name == "":
		return profile, refused("%s gave no %s for you, which Looptrail takes as your name; an administrator can choose another claim with --oidc-name-claim",
			p.config.Name, p.config.NameClaim)
	case byEmail && (profile.Email == "" || !strings.Contains(profile.Name, "@")):
		// Tasks are assigned by name, even before its owner has an account.
		return profile, refused("%s has not verified your address %.254q; verify it there, and try again", p.config.Name, profile.Name)
	}

	theirs := said.list(p.config.GroupsClaim)
	for _, role := range given(p.rules.roles, theirs) {
		if !profile.Role.Covers(api.Role(role)) {
			profile.Role = api.Role(role)
		}
	}
	if profile.Groups = given(p.rules.groups, theirs); len(p.rules.groups) == 0 {
		for _, group := range theirs {
			profile.Groups = append(profile.Groups, groupName(group))
		}
	}
	return profile, nil
}

// given lists what the rules give to a member of some groups.
func given(rules []rule, groups []string) (all []string) {
	for _, r := range rules {
		if slices.ContainsFunc(groups, func(group string) bool { return strings.EqualFold(group, r.group) }) {
			all = append(all, r.gives)
		}
	}
	return all
}

// groupName writes "Legal EU" and "/legal/eu" as legal-eu.
func groupName(theirs string) string {
	words := strings.FieldsFunc(theirs, func(r rune) bool { return unicode.IsSpace(r) || r == '/' || r == ':' })
	return strings.Join(words, "-")
}
