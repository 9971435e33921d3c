package e2e

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/kedge-cd/kedge/internal/sandbox/api"
	"github.com/kedge-cd/kedge/pkg/api/convert"
)

// What each RPC may do for someone with no right to its object. These do not come from the server's table, so that a
// wrong row there fails here. An RPC that none of them matches must refuse.
var (
	public    = regexp.MustCompile(`VersionService|SessionService|SettingsService/Get$`)
	unbuilt   = regexp.MustCompile(`Write`)
	filtered  = regexp.MustCompile(`/(List|Watch|ListRepositories|ListRepositoryCredentials|ListAccounts|ListSummaries|WatchSummaries|ListVersions|GetGraph)$`)
	harmless  = regexp.MustCompile(`NotificationService|/(GetPlugins|CanI|Decide)$`)
	changes   = regexp.MustCompile(`/(Create|Update|Delete|Patch|Sync|Rollback|Terminate|Run|Rotate|Invalidate|Approve|Release)`)
	namesASet = regexp.MustCompile(`ApplicationSetService/(Get|Delete|ListResourceEvents|ResourceTree|ApproveDeletion|UpdateSet)$`)
	// The fixture has nothing that these could find: a chart, an OCI artifact, a key, a Pod.
	unserved = regexp.MustCompile(`Chart|OCI|WithFiles|GPGKeyService/Get|PodLogs`)
)

// quiet is how long a stream is heard, when it should say nothing.
const quiet = 300 * time.Millisecond

type outcome struct {
	code codes.Code
	// text has the replies and the error.
	text string
}

func call(t *testing.T, conn grpc.ClientConnInterface, method protoreflect.MethodDescriptor, request proto.Message) (o outcome) {
	ctx, cancel := context.WithTimeout(t.Context(), DefaultWithin)
	defer cancel()
	err := api.Call(ctx, conn, method, func(reply proto.Message) bool {
		text, _ := convert.MarshalJSON(reply)
		o.text += string(text)
		return false
	}, request)
	o.code = status.Code(err)
	o.text += status.Convert(err).Message()
	if leaks(o.text) {
		t.Errorf("%s shows a credential: %s", method.FullName(), o.text)
	}
	return o
}

// listen is call for a stream that has nothing to tell this caller.
func listen(t *testing.T, conn grpc.ClientConnInterface, method protoreflect.MethodDescriptor, request proto.Message) (o outcome) {
	ctx, cancel := context.WithCancel(t.Context())
	defer time.AfterFunc(quiet, cancel).Stop()
	err := api.Call(ctx, conn, method, func(reply proto.Message) bool { o.text += fmt.Sprint(reply); return true }, request)
	if status.Code(err) != codes.Canceled {
		o.code = status.Code(err)
	}
	return o
}

func TestEveryRPCGuardsItsObjects(t *testing.T) { // API-05, API-19, API-33
	t.Parallel()
	w := newAPIWorld(t)
	server := w.API()
	var everything []string
	for _, resource := range []string{"applications", "applicationsets", "logs", "exec", "repositories", "clusters"} {
		everything = append(everything, "p, neighbour, "+resource+", *, other/*, allow")
	}
	strangers := map[string]*api.Client{
		"idle":      server.User(t, "idle"),
		"neighbour": server.User(t, "neighbour", append(everything, "p, neighbour, projects, *, other, allow")...),
	}
	stored := func() string {
		return w.Kubectl("get", "applications,applicationsets,appprojects", "--namespace=@CONTROL@", "--output=jsonpath={.items[*].spec}{.items[*].operation}{.items[*].metadata.annotations}") +
			w.Kubectl("get", "secrets", "repo", "creds", "cluster", "--namespace=@CONTROL@", "--output=yaml") + w.Kubectl("get", "secret/login", "deployment/web", "--output=yaml")
	}
	before := stored()
	t.Run("nobody", func(t *testing.T) { w.asNobody(t, server.Client(t, "")) })
	t.Run("bad tokens", w.withBadTokens)
	for name, client := range strangers {
		t.Run(name, func(t *testing.T) { w.asStranger(t, name, client) })
	}
	if after := stored(); after != before {
		t.Errorf("refused calls changed\n%s\nto\n%s", before, after)
	}
	t.Run("admin reads", func(t *testing.T) { w.asAdmin(t, false) })
	t.Run("odd requests", w.withOddRequests)
	t.Run("admin writes", func(t *testing.T) { w.asAdmin(t, true) })

	traces := map[string]string{"Events": w.Kubectl("get", "events", "--namespace=@CONTROL@", "--output=yaml"), "metrics": w.Metrics(w.APIServer)}
	for _, service := range w.Services() {
		traces[service.Name] = service.Log()
	}
	for where, text := range traces {
		for line := range strings.Lines(text) {
			if leaks(line) || strings.Contains(line, "a call failed") {
				t.Errorf("%s: %s", where, line)
			}
		}
	}
}

func (w *apiWorld) asNobody(t *testing.T, client *api.Client) {
	for _, method := range api.Methods() {
		for transport, conn := range client.Transports() {
			got := call(t, conn, method, w.request(method, "hidden"))
			if !public.MatchString(api.FullName(method)) && got.code != codes.Unauthenticated || strings.Contains(got.text, "hidden") {
				t.Errorf("%s by %s: %v", method.FullName(), transport, got)
			}
		}
	}
}

func (w *apiWorld) withBadTokens(t *testing.T) {
	server := w.API()
	changed := func(change func(*jwt.RegisteredClaims)) string {
		claims := api.Session("admin")
		change(claims)
		return server.Sign(t, claims)
	}
	unsigned, err := jwt.NewWithClaims(jwt.SigningMethodNone, api.Session("admin")).SignedString(jwt.UnsafeAllowNoneSignatureType)
	w.Must(err)
	foreign, err := jwt.NewWithClaims(jwt.SigningMethodHS256, api.Session("admin")).SignedString([]byte(rand.Text()))
	w.Must(err)
	for name, token := range map[string]string{
		"unsigned": unsigned, "another key": foreign, "no JWT": "a.b.c",
		"expired":         changed(func(c *jwt.RegisteredClaims) { c.ExpiresAt = jwt.NewNumericDate(time.Now().Add(-time.Hour)) }),
		"another issuer":  changed(func(c *jwt.RegisteredClaims) { c.Issuer = "other" }),
		"unknown account": changed(func(c *jwt.RegisteredClaims) { c.Subject = "ghost:login" }),
	} {
		if code, body := server.Client(t, token).HTTP(http.MethodGet, "/api/v1/applications", ""); code != http.StatusUnauthorized {
			t.Errorf("%s: %d %s", name, code, body)
		}
	}
}

func (w *apiWorld) asStranger(t *testing.T, user string, client *api.Client) {
	var streams sync.WaitGroup
	defer streams.Wait()
	for _, method := range api.Methods() {
		name, hidden, absent := api.FullName(method), w.request(method, "hidden"), w.request(method, "absent")
		for transport, conn := range client.Transports() {
			check := func(got outcome, want ...codes.Code) {
				if !slices.Contains(want, got.code) || strings.Contains(got.text, "hidden") {
					t.Errorf("%s by %s: %v, want %v", name, transport, got, want)
				}
			}
			switch {
			case public.MatchString(name):
				check(call(t, conn, method, hidden), codes.OK, codes.Unauthenticated)
			case unbuilt.MatchString(name):
				check(call(t, conn, method, hidden), codes.Unimplemented)
			case harmless.MatchString(name):
				check(call(t, conn, method, hidden), codes.OK)
			case filtered.MatchString(name) && method.IsStreamingServer():
				streams.Go(func() { check(listen(t, conn, method, hidden), codes.OK) })
			case filtered.MatchString(name) && !strings.Contains(name, "GPGKey"):
				got := call(t, conn, method, hidden)
				check(got, codes.OK)
				if mine := strings.Contains(got.text, "theirs"); name == "/application.ApplicationService/List" && mine != (user == "neighbour") {
					t.Errorf("%s by %s: %v", name, transport, got)
				}
			default:
				got := call(t, conn, method, hidden)
				check(got, codes.PermissionDenied)
				// API-34: the CLI creates a set only after NotFound. One who may create sets could learn the name by trying.
				if other := call(t, conn, method, absent); user == "neighbour" && namesASet.MatchString(name) {
					check(other, codes.NotFound)
				} else if other != got {
					t.Errorf("%s by %s tells %v from %v", name, transport, got, other)
				}
			}
		}
		if changes.MatchString(name) && !unbuilt.MatchString(name) && !public.MatchString(name) {
			if !slices.ContainsFunc(strings.Split(w.APIServer.Log(), "\n"), func(line string) bool {
				return strings.Contains(line, "audit") && strings.Contains(line, user) && strings.Contains(line, name) && strings.Contains(line, "PermissionDenied")
			}) {
				t.Errorf("the audit log lacks the refusal of %s", name)
			}
		}
	}
}

// asAdmin shows that the strangers' requests were good ones, and looks for credentials in full replies.
func (w *apiWorld) asAdmin(t *testing.T, writing bool) {
	methods, admin := api.Methods(), w.API().Admin(t)
	// An object's parts, such as a resource or a token, are deleted before the object.
	deletes := func(m protoreflect.MethodDescriptor) int {
		if m.Name() == "Delete" {
			return 2
		}
		return strings.Count(string(m.Name()), "Delete")
	}
	slices.SortStableFunc(methods, func(a, b protoreflect.MethodDescriptor) int { return deletes(a) - deletes(b) })
	for _, method := range methods {
		name := api.FullName(method)
		if changes.MatchString(name) != writing || unbuilt.MatchString(name) {
			continue
		}
		for transport, conn := range admin.Transports() {
			got := call(t, conn, method, w.request(method, "hidden"))
			if got.code == codes.Internal || got.code == codes.Unimplemented || got.code != codes.OK && !writing && !unserved.MatchString(name) {
				t.Errorf("%s by %s: %v", name, transport, got)
			}
			if strings.HasSuffix(name, "/GetManifests") && (!strings.Contains(got.text, "++++++++") || !strings.Contains(got.text, "argocd.argoproj.io/tracking-id")) {
				t.Errorf("%s by %s: %v", name, transport, got)
			}
		}
	}
}

// addresses and cloud credentials are never made odd, so that no request leads off this machine.
var addresses = regexp.MustCompile(`(?i)repo$|url|server$|proxy|github|gcp|azure|^value$`)

// withOddRequests spoils one field at a time. The object is absent where a call would change it.
func (w *apiWorld) withOddRequests(t *testing.T) {
	admin := w.API().Admin(t)
	for _, method := range api.Methods() {
		name, about := api.FullName(method), "hidden"
		if changes.MatchString(name) {
			about = "absent"
		}
		if unbuilt.MatchString(name) || method.IsStreamingServer() || strings.Contains(name, "Session") || strings.HasSuffix(name, "Password") {
			continue
		}
		for i := range method.Input().Fields().Len() {
			f := method.Input().Fields().Get(i)
			request := w.request(method, about).ProtoReflect()
			switch {
			case addresses.MatchString(string(f.Name())) && f.Message() == nil || f.Name() == "refresh":
				continue
			case f.IsList() && f.Kind() == protoreflect.Int64Kind:
				request.Mutable(f).List().Append(protoreflect.ValueOfInt64(-1))
			case f.IsList():
				request.Mutable(f).List().Append(request.Mutable(f).List().NewElement())
			case f.Message() != nil:
				request.Clear(f)
			case f.Kind() == protoreflect.StringKind:
				request.Set(f, protoreflect.ValueOfString("../%\x00*[\n"))
			case f.Kind() == protoreflect.Int32Kind:
				request.Set(f, protoreflect.ValueOfInt32(-1))
			case f.Kind() == protoreflect.Int64Kind:
				request.Set(f, protoreflect.ValueOfInt64(-1<<63))
			default:
				continue
			}
			// Only REST can leave a required field out.
			conn := admin.REST()
			if proto.CheckInitialized(request.Interface()) == nil {
				conn = admin
			}
			if got := call(t, conn, method, request.Interface()); got.code == codes.Internal || got.code == codes.DeadlineExceeded {
				t.Errorf("%s with an odd %s: %v", name, f.Name(), got)
			}
		}
	}
}
