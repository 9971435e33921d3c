package notifications

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"

	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/internal/notify"
	"github.com/kedge-cd/kedge/internal/queue"
	"github.com/kedge-cd/kedge/internal/sandbox/port"
	"github.com/kedge-cd/kedge/internal/settings"
)

func TestNewsGoesBeforeRetries(t *testing.T) {
	const old = 3 * sendersPerDestination
	var slow atomic.Bool
	// The channels have room for every message that can be on its way.
	turn, held := make(chan struct{}), make(chan string, 2*old)
	var tried sync.WaitGroup
	var seen sync.Map
	tried.Add(old)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if slow.Load() {
			select {
			case held <- string(body):
				<-turn
			case <-turn:
			}
		} else if _, again := seen.LoadOrStore(string(body), nil); !again {
			tried.Done()
		}
		w.WriteHeader(http.StatusForbidden)
	}))
	defer server.Close()

	ctx, cancel := context.WithCancel(t.Context())
	c := &controller{outboxes: map[address]*outbox{}, unanswered: map[string]int{}, reporter: &reporter{
		events: &record.FakeRecorder{}, deliveries: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "sent"}, []string{"a", "b", "c"}),
	}}
	// With no pause, a retry is queued as soon as its attempt has failed.
	c.config.pace = pace{answer: time.Hour, abandon: time.Hour, stale: time.Hour}
	c.sending = queue.New(ctx, sendersPerDestination, c.deliver)
	defer func() { cancel(); close(turn); c.sending.Wait() }()
	c.view.Store(&view{configs: map[string]*notify.Config{
		"": notify.Read(map[string]string{"service.webhook": "url: " + server.URL, "template.say": "message: '{{.app.metadata.name}}'"}, nil, notify.Options{}),
	}})
	tell := func(name string) {
		state, err := notify.NewSubject("Application", fmt.Appendf(nil, `{"metadata": {"name": %q}}`, name))
		if err != nil {
			t.Fatal(err)
		}
		route := notify.Route{Destination: notify.Destination{Service: "webhook"}}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.enqueue(&object{ref: &corev1.ObjectReference{Name: name}, routes: []notify.Route{route}}, &message{Route: route, templates: []string{"say"}, state: state})
	}
	for i := range old {
		tell(fmt.Sprint("old", i))
	}
	tried.Wait()
	slow.Store(true)
	for range sendersPerDestination {
		<-held
	}
	tell("new")
	turn <- struct{}{}
	if next := <-held; next != "new" {
		t.Errorf("the retry of %s went before the new message", next)
	}
}

// verdicts is a monitor that passes on what it is told.
type verdicts struct {
	prometheus.Registerer
	told chan error
}

func (v verdicts) SetReady(fault error) {
	select {
	case v.told <- fault:
	default:
	}
}

func TestAFailingWatchIsUnready(t *testing.T) {
	closed, err := port.Reserve()
	if err != nil {
		t.Fatal(err)
	}
	defer closed.Release()
	home, err := live.NewClient(&rest.Config{Host: "http://" + closed.Address()})
	if err != nil {
		t.Fatal(err)
	}
	probe := verdicts{told: make(chan error, 1)}
	c := &controller{config: Config{pace: usualPace}, home: home, settings: &settings.Store{}, reporter: &reporter{monitor: probe}}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer cancel()
	watching.Go(func() { c.watch(ctx, scope{}) })
	select {
	case fault := <-probe.told:
		if !strings.Contains(fmt.Sprint(fault), "cannot watch") {
			t.Errorf("with no cluster, the fault is %v", fault)
		}
	case <-ctx.Done():
		t.Error("it stays ready with no cluster")
	}
}

func TestReadinessReturnsWithTheLastWatch(t *testing.T) {
	probe := verdicts{told: make(chan error, 1)}
	h, refused := &health{monitor: probe, faults: map[string]error{}}, errors.New("refused")
	projects, secrets := newMirror(projectKind, h, nil), newMirror(secretKind, h, nil)
	for i, step := range []struct {
		of    *mirror
		err   error
		ready bool
	}{{projects, refused, false}, {secrets, refused, false}, {projects, nil, false}, {secrets, nil, true}} {
		step.of.Report(step.err)
		if fault := <-probe.told; (fault == nil) != step.ready {
			t.Errorf("after step %d, the fault is %v", i, fault)
		}
	}
}
