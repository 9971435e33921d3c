package apiserver

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/kedge-cd/kedge/internal/push"
	"github.com/kedge-cd/kedge/internal/settings"
	"github.com/kedge-cd/kedge/internal/tracing"
	"github.com/kedge-cd/kedge/internal/webhook"
)

const (
	payloadLimitKey  = "webhook.maxPayloadSizeMB"
	defaultPayloadMB = 50
	// Anyone may send a body, so only a few at a time may be large. Nearly all events are far smaller.
	smallBody   = 1 << 20
	largeBodies = 4
	bodyTimeout = 30 * time.Second
)

var errBusy = errors.New("too many events are waiting: send this one again later")

type webhookHandler struct {
	settings func() *settings.Snapshot
	queue    chan<- push.Event
	large    chan struct{}
	events   *prometheus.CounterVec
}

func newWebhookHandler(current func() *settings.Snapshot, queue chan<- push.Event, metrics prometheus.Registerer) *webhookHandler {
	events := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "kedge_webhook_events_total", Help: "Webhook events, by sender and the status of the answer.",
	}, []string{"host", "code"})
	metrics.MustRegister(events)
	return &webhookHandler{settings: current, queue: queue, large: make(chan struct{}, largeBodies), events: events}
}

func (h *webhookHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTimeout))
	// Anyone may send one, so its headers do not get to choose the trace, or whether it is sampled.
	ctx, span := tracing.Start(r.Context(), "webhook")
	err := errors.New("unknown webhook event: no header names a supported host")
	host, known := webhook.Identify(r.Header)
	if known {
		err = h.accept(w, r.WithContext(ctx), host)
	}
	tracing.End(span, err)
	status := http.StatusBadRequest
	switch {
	case err == nil:
		status = http.StatusOK
	case errors.Is(err, errBusy):
		status = http.StatusServiceUnavailable
	case errors.Is(err, webhook.ErrUnverified) && r.Header.Get("X-GitHub-Event") == "package":
		// Argo CD answers so for this event alone.
		status = http.StatusUnauthorized
	}
	name := cmp.Or(host.Name, "unknown")
	h.events.WithLabelValues(name, strconv.Itoa(status)).Inc()
	if err != nil {
		slog.WarnContext(ctx, "refused a webhook", "host", name, "error", err)
		http.Error(w, err.Error(), status)
	}
}

func (h *webhookHandler) accept(w http.ResponseWriter, r *http.Request, host webhook.Host) error {
	snapshot := h.settings()
	limit := payloadLimitMB(snapshot)
	tooLarge := fmt.Errorf("the payload is larger than %d MB (%s in argocd-cm)", limit, payloadLimitKey)
	if r.ContentLength > limit<<20 {
		return tooLarge
	}
	reader := http.MaxBytesReader(w, r.Body, limit<<20)
	var body bytes.Buffer
	read, err := body.ReadFrom(io.LimitReader(reader, smallBody))
	if read == smallBody {
		select {
		case h.large <- struct{}{}:
			defer func() { <-h.large }()
			_, err = body.ReadFrom(reader)
		default:
			return errBusy
		}
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge
	}
	if err != nil {
		return errors.New("the payload did not arrive whole")
	}

	event, err := host.Parse(r.Header, body.Bytes(), func(key string) string { return snapshot.Expand(snapshot.Secret(key)) })
	if err != nil || len(event.Keys) == 0 {
		return err
	}
	event.Trace = tracing.ParentOf(r.Context())
	select {
	case h.queue <- event:
		slog.InfoContext(r.Context(), "received an event", "host", host.Name, "about", event.Keys[0])
		return nil
	default:
		return errBusy
	}
}

func payloadLimitMB(snapshot *settings.Snapshot) int64 {
	limit, err := strconv.ParseInt(strings.TrimSpace(snapshot.Value(payloadLimitKey)), 10, 32)
	if err != nil || limit <= 0 {
		return defaultPayloadMB
	}
	return limit
}
