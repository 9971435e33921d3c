// Package contexts keeps the servers that a user has signed in to. The file has the keys of argocd's, and a version.
package contexts

import (
	"errors"
	"fmt"
	"slices"
)

// Config is the whole file.
type Config struct {
	// Version is 0 in a file that argocd wrote.
	Version        int         `json:"version"`
	CurrentContext string      `json:"current-context"`
	Contexts       []Reference `json:"contexts"`
	Servers        []Server    `json:"servers"`
	Users          []User      `json:"users"`
	// PromptsEnabled is argocd's, and is only kept.
	PromptsEnabled bool `json:"prompts-enabled,omitempty"`
}

// Reference names a context's parts.
type Reference struct {
	Name   string `json:"name"`
	Server string `json:"server"`
	User   string `json:"user"`
}

// Server says how to connect. Certificates and keys are PEM.
type Server struct {
	Address   string `json:"server"`
	Insecure  bool   `json:"insecure,omitempty"`
	PlainText bool   `json:"plain-text,omitempty"`
	Web       bool   `json:"grpc-web,omitempty"`
	RootPath  string `json:"grpc-web-root-path,omitempty"`
	Authority []byte `json:"certificate-authority-data,omitempty"`
	Cert      []byte `json:"client-certificate-data,omitempty"`
	Key       []byte `json:"client-certificate-key-data,omitempty"`
	// Core is argocd's way of working without a server.
	Core bool `json:"core,omitempty"`
}

// User is a sign-in.
type User struct {
	Name         string `json:"name"`
	Token        string `json:"auth-token,omitempty"`
	RefreshToken string `json:"refresh-token,omitempty"`
}

// Context is a server with a user.
type Context struct {
	Name   string
	Server Server
	User   User
}

// ErrNone means that no context is current.
var ErrNone = errors.New("no context is chosen: run kedge login SERVER, or kedge context NAME")

func (c *Config) reference(name string) int {
	return slices.IndexFunc(c.Contexts, func(r Reference) bool { return r.Name == name })
}

// Resolve finds a context, or for "" the current one.
func (c *Config) Resolve(name string) (Context, error) {
	if name == "" {
		if name = c.CurrentContext; name == "" {
			return Context{}, ErrNone
		}
	}
	i := c.reference(name)
	if i < 0 {
		return Context{}, fmt.Errorf("there is no context %q: kedge context lists them", name)
	}
	ref := c.Contexts[i]
	server, user := slices.IndexFunc(c.Servers, func(s Server) bool { return s.Address == ref.Server }), c.User(ref.User)
	if server < 0 || user == nil {
		return Context{}, fmt.Errorf("the context %q lacks its entry in servers or in users: run kedge login again", name)
	}
	return Context{Name: name, Server: c.Servers[server], User: *user}, nil
}

// User returns the entry itself, or nil.
func (c *Config) User(name string) *User {
	if i := slices.IndexFunc(c.Users, func(u User) bool { return u.Name == name }); i >= 0 {
		return &c.Users[i]
	}
	return nil
}

// Put adds or replaces a context.
func (c *Config) Put(context Context) {
	ref := Reference{Name: context.Name, Server: context.Server.Address, User: context.User.Name}
	c.Contexts = put(c.Contexts, ref, func(r Reference) string { return r.Name })
	c.Servers = put(c.Servers, context.Server, func(s Server) string { return s.Address })
	c.Users = put(c.Users, context.User, func(u User) string { return u.Name })
}

func put[T any](list []T, entry T, key func(T) string) []T {
	if i := slices.IndexFunc(list, func(other T) bool { return key(other) == key(entry) }); i >= 0 {
		list[i] = entry
		return list
	}
	return append(list, entry)
}

// Remove takes a context away, with the server and the user if no other context has them.
func (c *Config) Remove(name string) error {
	i := c.reference(name)
	if i < 0 {
		return fmt.Errorf("there is no context %q: kedge context lists them", name)
	}
	gone := c.Contexts[i]
	c.Contexts = slices.Delete(c.Contexts, i, i+1)
	if !slices.ContainsFunc(c.Contexts, func(r Reference) bool { return r.Server == gone.Server }) {
		c.Servers = slices.DeleteFunc(c.Servers, func(s Server) bool { return s.Address == gone.Server })
	}
	if !slices.ContainsFunc(c.Contexts, func(r Reference) bool { return r.User == gone.User }) {
		c.Users = slices.DeleteFunc(c.Users, func(u User) bool { return u.Name == gone.User })
	}
	if c.CurrentContext == name {
		// Falling back to another would send the next command to a server that nobody chose.
		c.CurrentContext = ""
	}
	return nil
}
