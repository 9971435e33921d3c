package reposerver

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kedge-cd/kedge/internal/render"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/githost"
	"github.com/kedge-cd/kedge/internal/sandbox/port"
	"github.com/kedge-cd/kedge/internal/trust"
)

func TestMain(m *testing.M) {
	render.ServeIfWorker()
	m.Run()
}

type files = map[string]string

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
}

// world is a running repo server, and a real Git host with one repository.
type world struct {
	repov1.RepoServiceClient
	t      *testing.T
	config Config
	host   *githost.Host
	repo   *githost.Repo
}

func start(t *testing.T, config Config, creds credentials.TransportCredentials) *world {
	t.Helper()
	for _, address := range []*string{&config.Listen, &config.MetricsListen} {
		reserved := must(port.Reserve())
		t.Cleanup(reserved.Release)
		*address = reserved.Address()
	}
	if config.CacheDir = cmp.Or(config.CacheDir, t.TempDir()); creds == nil {
		config.Plaintext, creds = true, insecure.NewCredentials()
	}
	w := &world{t: t, config: config, host: must(githost.Start(t.TempDir()))}
	t.Cleanup(w.host.Close)
	w.repo = must(w.host.Create("org/app"))

	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { err := Run(ctx, config); stop(); done <- err }()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	conn := w.dial(creds)
	if _, err := grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{}, grpc.WaitForReady(true)); err != nil {
		t.Fatal(err)
	}
	w.RepoServiceClient = repov1.NewRepoServiceClient(conn)
	return w
}

func (w *world) dial(creds credentials.TransportCredentials) *grpc.ClientConn {
	retry := grpc.ConnectParams{Backoff: backoff.Config{BaseDelay: 10 * time.Millisecond, MaxDelay: time.Second, Multiplier: 2}, MinConnectTimeout: time.Minute}
	conn := must(grpc.NewClient(w.config.Listen, grpc.WithTransportCredentials(creds), grpc.WithConnectParams(retry),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(512<<20))))
	w.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (w *world) repository() *repov1.Repository { return &repov1.Repository{Url: w.repo.URL()} }

func (w *world) request(revision, path string) *repov1.RenderRequest {
	return &repov1.RenderRequest{
		Application: &repov1.Application{Name: "app", InstanceName: "app", Project: "team", SourceRepos: []string{w.repo.URL()}},
		Sources:     []*repov1.Source{{Spec: must(json.Marshal(files{"repoURL": w.repo.URL(), "path": path})), Repository: w.repository(), Revision: revision}},
	}
}

func (w *world) wantObject(req *repov1.RenderRequest, name string) *repov1.Rendered {
	w.t.Helper()
	resp, err := w.Render(w.t.Context(), req)
	if err != nil {
		w.t.Fatal(err)
	}
	rendered := resp.GetSources()[0]
	if got := rendered.GetManifests(); len(got) != 1 || !bytes.Contains(got[0], []byte(`"name":"`+name+`"`)) {
		w.t.Fatalf("got %.200s; want %s", got, name)
	}
	return rendered
}

func (w *world) wantFailure(req *repov1.RenderRequest, code codes.Code, text string) {
	w.t.Helper()
	if _, err := w.Render(w.t.Context(), req); status.Code(err) != code || !strings.Contains(err.Error(), text) {
		w.t.Errorf("got %v; want %s with %q", err, code, text)
	}
}

func (w *world) wantMetrics(lines ...string) {
	w.t.Helper()
	resp, err := http.DefaultClient.Do(must(http.NewRequestWithContext(w.t.Context(), http.MethodGet, "http://"+w.config.MetricsListen+"/metrics", nil)))
	if err != nil {
		w.t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	metrics := string(must(io.ReadAll(resp.Body)))
	for _, want := range lines {
		if !strings.Contains(metrics, want+"\n") {
			w.t.Errorf("the metrics lack %s", want)
		}
	}
}

func TestAPushFromLookupToObjects(t *testing.T) {
	w := start(t, Config{}, nil)
	first := must(w.repo.Write(files{"a/cm.yaml": configMap("one"), "b/cm.yaml": configMap("other")}))
	reads := w.wantObject(w.request(first, "a"), "one").GetReads()
	w.wantObject(w.request(first, "b"), "other")

	must(w.repo.Write(files{"a/cm.yaml": configMap("two")}))
	second := must(w.Resolve(t.Context(), &repov1.ResolveRequest{Repository: w.repository(), Targets: []*repov1.Target{{}}})).GetResolutions()[0].GetRevision()
	changes := must(w.ListChanges(t.Context(), &repov1.ListChangesRequest{Repository: w.repository(), FromRevision: first, ToRevision: second}))
	if keys := changes.GetKeys(); len(keys) != 1 || !slices.Contains(reads, keys[0]) {
		t.Errorf("%v changed, and %v was read", changes, reads)
	}
	w.wantObject(w.request(second, "a"), "two")
	w.wantObject(w.request(second, "b"), "other")

	w.wantMetrics(`argocd_git_request_total{repo="`+w.repo.URL()+`",request_type="ls-remote"} 1`,
		`argocd_git_request_total{repo="`+w.repo.URL()+`",request_type="fetch"} 2`,
		`kedge_repo_renders_total{result="reused"} 1`)

	odd := must(w.repo.Write(files{"latin\xe9": ""}))
	if !must(w.ListChanges(t.Context(), &repov1.ListChangesRequest{Repository: w.repository(), FromRevision: second, ToRevision: odd})).GetAll() {
		t.Error("a path that is not UTF-8 was lost")
	}
}

func TestOnlyWhatWaitingCannotFixIsAFailedPrecondition(t *testing.T) {
	w := start(t, Config{}, nil)
	commit := must(w.repo.Write(files{"a/cm.yaml": configMap("one")}))
	w.wantFailure(w.request(commit, "typo"), codes.FailedPrecondition, "typo")
	unfetched := must(w.repo.Write(files{"b": ""}))
	w.host.Stop()
	w.wantFailure(w.request(unfetched, "a"), codes.Unknown, "the host")
}

func TestMessagesPassGRPCsDefaultLimit(t *testing.T) {
	w := start(t, Config{}, nil)
	large := strings.Repeat("x", 5<<20)
	req := w.request(must(w.repo.Write(files{"cm.yaml": configMap("large") + "data:\n  a: " + large + "\n"})), ".")
	req.Settings = &repov1.Settings{Values: files{"unused": large}}
	w.wantObject(req, "large")
}

func TestSRC54SubmodulesKeepToTheProject(t *testing.T) {
	w := start(t, Config{}, nil)
	lib := must(w.host.Create("org/lib"))
	commit := must(w.repo.Commit(githost.Change{
		Write:      files{".gitmodules": "[submodule \"lib\"]\npath = lib\nurl = ../lib.git\n"},
		Submodules: files{"lib": must(lib.Write(files{"cm.yaml": configMap("lib")}))},
	}))
	permitted := w.request(commit, "lib")
	permitted.Application.SourceRepos = append(permitted.Application.SourceRepos, lib.URL())
	w.wantObject(permitted, "lib")
	w.wantFailure(w.request(commit, "lib"), codes.FailedPrecondition, `not permitted in project "team"`)
}

func TestSRC63SignaturesAreCheckedOnACacheHit(t *testing.T) {
	for _, off := range []bool{false, true} {
		t.Run(fmt.Sprint("off=", off), func(t *testing.T) {
			w := start(t, Config{NoGPG: off}, nil)
			req := w.request(must(w.repo.Write(files{"cm.yaml": configMap("one")})), ".")
			w.wantObject(req, "one")
			req.Sources[0].SignaturePolicy = &repov1.SignaturePolicy{Mode: "head"}
			if off {
				w.wantObject(req, "one")
				return
			}
			w.wantFailure(req, codes.FailedPrecondition, "is not signed")

			req.Sources[0].Revision, req.Sources[0].SignaturePolicy = w.signHead()
			if !w.wantObject(req, "one").GetUsesRevision() {
				t.Error("the next commit would go unchecked")
			}
		})
	}
}

// signHead makes a signed commit with the files of HEAD, and a policy that accepts it.
func (w *world) signHead() (string, *repov1.SignaturePolicy) {
	key := must(openpgp.NewEntity("Test", "", "test@kedge.invalid", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA}))
	payload := must(w.repo.Git("cat-file", "commit", "HEAD"))
	var signature, public bytes.Buffer
	block := must(armor.Encode(&public, openpgp.PublicKeyType, nil))
	must(0, errors.Join(key.Serialize(block), block.Close(), openpgp.ArmoredDetachSign(&signature, key, strings.NewReader(payload), nil)))
	file := filepath.Join(w.t.TempDir(), "commit")
	header := "\ngpgsig " + strings.ReplaceAll(signature.String(), "\n", "\n ") + "\n\n"
	must(0, os.WriteFile(file, []byte(strings.Replace(payload, "\n\n", header, 1)), 0o600))
	policy := &repov1.SignaturePolicy{Mode: "head", KeyIds: []string{key.PrimaryKey.KeyIdString()}, Keyring: []string{public.String()}}
	return must(w.repo.Git("hash-object", "-w", "-t", "commit", file)), policy
}

func TestMutualTLS(t *testing.T) {
	cluster := sandbox.TestCluster(t, nil).Client
	material := must(trust.Maintain(t.Context(), cluster, "default"))
	var config Config
	config.InternalDir = t.TempDir()
	for name, content := range must(cluster.CoreV1().Secrets("default").Get(t.Context(), trust.SecretName, metav1.GetOptions{})).Data {
		must(0, os.WriteFile(filepath.Join(config.InternalDir, name), content, 0o600))
	}
	w := start(t, config, material.ClientCredentials())
	w.wantObject(w.request(must(w.repo.Write(files{"cm.yaml": configMap("one")})), "."), "one")

	anonymous := credentials.NewTLS(&tls.Config{InsecureSkipVerify: true}) //nolint:gosec // It is the server that must refuse.
	for _, creds := range []credentials.TransportCredentials{insecure.NewCredentials(), anonymous} {
		if _, err := repov1.NewRepoServiceClient(w.dial(creds)).Resolve(t.Context(), &repov1.ResolveRequest{}); status.Code(err) != codes.Unavailable {
			t.Errorf("a client without a certificate got %v", err)
		}
	}
}

func TestTheLocalKeyIsKeptPrivateAndMended(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "cache.key")
	key := must(localKey(dir))
	if !bytes.Equal(key, must(localKey(dir))) || must(os.Stat(path)).Mode().Perm() != 0o600 {
		t.Error("the key changed, or others can read it")
	}
	must(0, os.Truncate(path, 3))
	if got := must(localKey(dir)); len(got) != keySize {
		t.Errorf("a damaged file gave a key of %d bytes", len(got))
	}
}
