package lease

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"

	"github.com/kedge-cd/kedge/internal/kube"
	"github.com/kedge-cd/kedge/internal/sandbox/port"
	"github.com/kedge-cd/kedge/internal/share"
)

type noWork struct{}

func (noWork) Loads() share.Loads       { return nil }
func (noWork) Moved(_, _ share.Holding) {}

// wire counts the requests that get past the fence.
type wire struct{ sent int }

func (w *wire) RoundTrip(*http.Request) (*http.Response, error) {
	w.sent++
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

func TestNoWriteStartsOnceTheLeaseHasLapsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const duration = 20 * time.Second
		r, w, unit := NewReplica(Options{}), &wire{}, share.Unit{Cluster: "c"}
		r.work = noWork{}
		r.publish(&View{Held: share.Holding{"c": 1}}, 0)
		r.tenure.extend(time.Now(), duration)
		transport := kube.Fenced(&rest.Config{}, r.Fence).WrapTransport(w)
		send := func(ctx context.Context, request string) <-chan error {
			outcome := make(chan error, 1)
			go func() {
				method, path, _ := strings.Cut(request, " ")
				message, _ := http.NewRequestWithContext(ctx, method, path, nil)
				response, err := transport.RoundTrip(message)
				if err == nil {
					err = response.Body.Close()
				}
				outcome <- err
			}()
			synctest.Wait()
			return outcome
		}
		sent := func(want int, when string) {
			t.Helper()
			if synctest.Wait(); w.sent != want {
				t.Fatalf("%s, %d requests were sent, want %d", when, w.sent, want)
			}
		}
		task, leave, _ := r.Enter(t.Context(), unit)
		send(task, "POST /pods")
		sent(1, "within the Lease")

		// Well before anyone else could take over.
		time.Sleep(duration * 3 / 4)
		send(task, "GET /pods")
		send(task, "POST /pods?dryRun=All")
		for _, method := range []string{"POST", "PUT", "PATCH", "DELETE"} {
			send(task, method+" /pods/a")
		}
		sent(3, "after the lapse")

		late := time.Now().Add(-duration)
		r.tenure.extend(late, duration)
		sent(3, "after the answer to a renewal from before the pause")

		request, giveUp := context.WithCancel(task)
		timedOut := send(request, "DELETE /pods/b")
		if giveUp(); !errors.Is(<-timedOut, context.Canceled) || task.Err() == nil {
			t.Fatal("a write that gave up left its task running")
		}
		leave()

		task, leave, _ = r.Enter(t.Context(), unit)
		send(task, "POST /pods")
		r.tenure.extend(time.Now(), duration)
		sent(4, "after a renewal")

		time.Sleep(duration)
		lost := send(task, "DELETE /pods/c")
		go func() { <-task.Done(); leave() }()
		r.publish(&View{}, 0)
		r.tenure.extend(time.Now(), duration)
		if _, _, held := r.Enter(t.Context(), unit); <-lost == nil || held {
			t.Error("work went on after it was lost")
		}
		sent(4, "under a new Lease")
	})
}

func TestOnlyAProcessThatHasSurelyEndedIsOutlived(t *testing.T) {
	listen := func() net.Listener {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = listener.Close() })
		return listener
	}
	closed, err := port.Reserve()
	if err != nil {
		t.Fatal(err)
	}
	defer closed.Release()
	here := Place{Host: "node", Address: listen().Addr().String()}
	for other, want := range map[string]bool{
		here.String():                      true,
		"node/" + closed.Address():         true,
		"node/" + listen().Addr().String(): false,
		"twin/" + here.Address:             false,
		"twin/" + closed.Address():         false,
		"":                                 false,
	} {
		if got := here.outlives(t.Context(), other); got != want {
			t.Errorf("%s outlives %q: %t", here, other, got)
		}
	}
}
