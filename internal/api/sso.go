package api

// Provider is the identity provider through which people may sign in.
type Provider struct {
	Name string `json:"name" doc:"What people call it. Empty if there is none."`
}

// Departure begins a sign-in at the provider.
type Departure struct {
	Next string `json:"next,omitempty" doc:"The page to come back to."`
}

// Detour is where the browser is to go.
type Detour struct {
	URL string `json:"url"`
}

// Return is how the provider sent the browser back.
type Return struct {
	Query string `json:"query" doc:"The query of the address, as it came."`
}

// Arrival is a sign-in through the provider that has succeeded.
type Arrival struct {
	Me   Me     `json:"me"`
	Next string `json:"next,omitempty" doc:"As it was given at the start."`
}
