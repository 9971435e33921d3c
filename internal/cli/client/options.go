package client

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/google/shlex"
	"github.com/spf13/pflag"
	"golang.org/x/net/http/httpguts"

	"github.com/kedge-cd/kedge/internal/cli/contexts"
)

// Flags returns the connection flags.
func Flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("connection", pflag.ContinueOnError)
	flags.String("server", "", "the API server's `HOST[:PORT]`; also $KEDGE_SERVER or $ARGOCD_SERVER")
	flags.String("auth-token", "", "the `TOKEN` to send; also $KEDGE_AUTH_TOKEN or $ARGOCD_AUTH_TOKEN")
	flags.String("config", "", "the `FILE` of contexts; also $KEDGE_CONFIG (default ~/.config/kedge/config)")
	flags.String("context", "", "the `NAME` of the context to use; also $KEDGE_CONTEXT, or --argocd-context")
	flags.Bool("insecure", false, "accept any certificate of the server")
	flags.Bool("plaintext", false, "use no TLS")
	flags.Bool("grpc-web", false, "use grpc-web, for a proxy that does not pass HTTP/2")
	flags.String("grpc-web-root-path", "", "use grpc-web, under this `PATH`")
	flags.String("server-crt", "", "trust the certificates in this PEM `FILE` too")
	flags.String("client-crt", "", "the PEM `FILE` of a client certificate")
	flags.String("client-crt-key", "", "the PEM `FILE` of its key")
	flags.StringSliceP("header", "H", nil, "send `'NAME: VALUE'` with each request; may be repeated")
	flags.Int("http-retry-max", 0, "try `N` more times to reach the server")

	// argocd's other flags may be in a script, or in $ARGOCD_OPTS.
	others := pflag.NewFlagSet("", pflag.ContinueOnError)
	for _, name := range []string{"core", "port-forward", "prompts-enabled"} {
		others.Bool(name, false, "")
	}
	for _, name := range []string{
		"argocd-context", "port-forward-namespace", "kube-context", "logformat", "loglevel",
		"controller-name", "redis-compress", "redis-haproxy-name", "redis-name", "repo-server-name", "server-name",
	} {
		others.String(name, "", "")
	}
	others.VisitAll(func(f *pflag.Flag) { f.Hidden = true })
	flags.AddFlagSet(others)
	return flags
}

// Options are the connection flags, with the environment behind them.
type Options struct {
	// layers has the command line first, and the weakest last.
	layers []*pflag.FlagSet
}

// ReadOptions takes a parsed set that has Flags.
func ReadOptions(line *pflag.FlagSet) (*Options, error) {
	o := &Options{layers: []*pflag.FlagSet{line, variables("KEDGE_", "server", "auth-token", "config", "context")}}
	for _, name := range []string{"KEDGE_OPTS", "ARGOCD_OPTS"} {
		flags := Flags()
		flags.SetOutput(io.Discard)
		flags.BoolP("yes", "y", false, "")
		args, err := shlex.Split(os.Getenv(name))
		if err == nil {
			err = flags.Parse(args)
		}
		if err == nil && flags.NArg() > 0 {
			err = errors.New("it may hold only flags; write a switch as --NAME or --NAME=false")
		}
		if err != nil {
			return nil, fmt.Errorf("$%s: %w", name, err)
		}
		o.layers = append(o.layers, flags)
	}
	o.layers = append(o.layers, variables("ARGOCD_", "server", "auth-token"))
	return o, nil
}

func variables(prefix string, names ...string) *pflag.FlagSet {
	flags := Flags()
	for _, name := range names {
		if value := strings.TrimSpace(os.Getenv(prefix + strings.ToUpper(strings.ReplaceAll(name, "-", "_")))); value != "" {
			// These flags take any text.
			_ = flags.Set(name, value)
		}
	}
	return flags
}

// find gives the strongest setting of any of the names, and its layer. With none, the layer is past the last.
func (o *Options) find(names ...string) (string, int) {
	for i, layer := range o.layers {
		for _, name := range names {
			if flag := layer.Lookup(name); flag != nil && flag.Changed && flag.Value.String() != "" {
				return flag.Value.String(), i
			}
		}
	}
	return "", len(o.layers)
}

func (o *Options) text(names ...string) string {
	value, _ := o.find(names...)
	return value
}

func (o *Options) on(name string, fallback bool) bool {
	return cmp.Or(o.text(name), strconv.FormatBool(fallback)) == "true"
}

// File is where the contexts are kept.
func (o *Options) File() contexts.File {
	return cmp.Or(contexts.File(o.text("config")), contexts.Default())
}

// Context is the one that was chosen, or "".
func (o *Options) Context() string { return o.text("context", "argocd-context") }

// Token is the one that was given, or "".
func (o *Options) Token() string { return strings.TrimSpace(o.text("auth-token")) }

// Unprompted reports whether questions were answered in advance.
func (o *Options) Unprompted() bool { return o.on("yes", false) || !o.on("prompts-enabled", true) }

// choose finds the server, and the context to take a token from. A token never goes to another server than its own.
func (o *Options) choose() (chosen contexts.Context, token string, err error) {
	config, err := o.File().Load()
	if err != nil {
		return chosen, "", err
	}
	address, addressLayer := o.find("server")
	name, nameLayer := o.find("context", "argocd-context")
	token, tokenLayer := o.find("auth-token")
	if nameLayer < addressLayer {
		if address != "" && tokenLayer > nameLayer {
			token = ""
		}
		address = ""
	}
	token = strings.TrimSpace(token)
	if address == "" {
		if chosen, err = config.Resolve(name); errors.Is(err, contexts.ErrNone) {
			err = errors.New("no server is chosen: run kedge login SERVER, or give --server or $KEDGE_SERVER")
		}
		return chosen, token, err
	}
	given, err := ParseAddress(address)
	if err != nil {
		return chosen, "", err
	}
	names := []string{name}
	if name == "" {
		for _, ref := range config.Contexts {
			names = append(names, ref.Name)
		}
	} else if _, err := config.Resolve(name); err != nil {
		return chosen, "", err
	}
	for _, name := range names {
		if known, err := config.Resolve(name); err == nil && known.Server.Address == given.Address {
			known.Server.RootPath = cmp.Or(given.RootPath, known.Server.RootPath)
			if strings.Contains(address, "://") {
				known.Server.PlainText = given.PlainText
			}
			return known, token, nil
		}
	}
	return contexts.Context{Server: given}, token, nil
}

// ParseAddress reads HOST[:PORT], or a URL as a browser shows it.
func ParseAddress(address string) (contexts.Server, error) {
	full := address
	if !strings.Contains(full, "://") {
		full = "https://" + full
	}
	u, err := url.Parse(full)
	if err != nil || u.Hostname() == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https" {
		return contexts.Server{}, errors.New("the server's address must be HOST, HOST:PORT or an http or https URL, with no user in it")
	}
	return contexts.Server{Address: u.Host, PlainText: u.Scheme == "http", RootPath: strings.Trim(u.Path, "/")}, nil
}

// apply lays the flags over what is stored about a server.
func (o *Options) apply(server *contexts.Server) (err error) {
	if o.on("core", server.Core) {
		return errors.New("kedge has no --core mode: it needs the API server")
	}
	if o.on("port-forward", o.text("port-forward-namespace") != "") {
		return errors.New("kedge forwards no port: run kubectl port-forward to the API server, and give --server localhost:PORT")
	}
	server.Insecure, server.PlainText = o.on("insecure", server.Insecure), o.on("plaintext", server.PlainText)
	server.RootPath = strings.Trim(cmp.Or(o.text("grpc-web-root-path"), server.RootPath), "/")
	server.Web = o.on("grpc-web", server.Web)
	for name, into := range map[string]*[]byte{"server-crt": &server.Authority, "client-crt": &server.Cert, "client-crt-key": &server.Key} {
		if path := o.text(name); path != "" {
			if *into, err = os.ReadFile(path); err != nil {
				return fmt.Errorf("--%s: %w", name, err)
			}
		}
	}
	return nil
}

// headers come from all layers. Of one name, the strongest layer's count.
func (o *Options) headers() (http.Header, error) {
	all := http.Header{}
	for _, layer := range o.layers {
		own := http.Header{}
		lines, _ := layer.GetStringSlice("header")
		for _, line := range lines {
			name, value, found := strings.Cut(line, ":")
			if name, value = strings.TrimSpace(name), strings.TrimSpace(value); !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
				// It is not quoted, since it may be a credential.
				return nil, errors.New("--header takes 'NAME: VALUE', on one line; a comma begins another header")
			}
			own.Add(name, value)
		}
		for name, values := range own {
			if all[name] == nil {
				all[name] = values
			}
		}
	}
	return all, nil
}
