package appcontroller

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/revision"
	"github.com/kedge-cd/kedge/internal/tracing"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// trail follows a commit through an Application's passes, for its trace and for the time that it takes. It decides nothing.
type trail struct {
	// move is the last that was seen. deploy is its span, until it is deployed or clearly will not be.
	move      revision.Move
	revisions []string
	deploy    trace.Span
	// syncing is true once a sync of the move has begun.
	syncing bool

	// sync is the span of attempt.
	sync    trace.Span
	attempt *attempt
}

// noteMove begins to follow a commit that has changed what the Application reads.
func (p *pass) noteMove() {
	t := &p.mem.trail
	if !p.heads.Move.At.After(t.move.At) {
		return
	}
	t.endDeploy("superseded", nil)
	t.move, t.revisions, t.syncing = p.heads.Move, p.heads.Revisions, false
	_, t.deploy = tracing.Start(t.move.Trace.In(context.Background()), "deploy",
		"kedge.application", p.key, "kedge.revision", strings.Join(t.revisions, ","))
}

// parent is what the calls to the repo server belong to.
func (t *trail) parent() tracing.Parent {
	if t.deploy == nil {
		return ""
	}
	return tracing.ParentOf(trace.ContextWithSpan(context.Background(), t.deploy))
}

// syncContext has the span of the running operation, which lasts for many passes.
func (p *pass) syncContext(ctx context.Context, state *v1alpha1.OperationState) context.Context {
	t := &p.mem.trail
	if t.attempt != p.mem.attempt {
		t.endSync(errors.New("another sync replaced it"))
		var revisions []string
		if state.SyncResult != nil {
			_, revisions = resultSources(state.SyncResult)
		}
		parent := ctx
		if t.deploy != nil && (slices.Equal(revisions, t.revisions) || slices.Equal(revisions, p.heads.Revisions)) {
			parent, t.syncing = trace.ContextWithSpan(ctx, t.deploy), true
		}
		_, t.sync = tracing.Start(parent, "sync", "kedge.application", p.key, "kedge.revision", strings.Join(revisions, ","))
		t.attempt = p.mem.attempt
	}
	return trace.ContextWithSpan(ctx, t.sync)
}

// followUp ends the spans that a pass has brought to an end.
func (p *pass) followUp() {
	t, app := &p.mem.trail, p.base.Application
	if app.Operation != nil || active(app.Status.OperationState) {
		return
	}
	var failure error
	if state := app.Status.OperationState; state != nil && state.Phase != v1alpha1.OperationSucceeded {
		failure = errors.New(state.Message)
	}
	if t.endSync(failure); t.deploy == nil || p.pending {
		return
	}
	synced := app.Status.Sync.Status == v1alpha1.SyncStatusSynced
	switch health := app.Status.Health.Status; {
	case p.fault != nil:
		t.endDeploy("failed", p.fault)
	case t.syncing && failure != nil:
		t.endDeploy("failed", failure)
	case !t.syncing && synced:
		t.endDeploy("unchanged", nil)
	case !application.AutomationOf(app).Enabled:
		t.endDeploy("manual", nil)
	case t.syncing && health == v1alpha1.HealthDegraded:
		t.endDeploy("failed", errors.New("the Application is Degraded"))
	case t.syncing && synced && health == v1alpha1.HealthHealthy:
		p.report.meter.deployed.Observe(time.Since(t.move.At).Seconds())
		t.endDeploy("deployed", nil)
	case t.syncing && health != v1alpha1.HealthProgressing:
		t.endDeploy("synced", nil)
	}
}

func (t *trail) endSync(err error) {
	if t.sync != nil {
		tracing.End(t.sync, err)
	}
	t.sync, t.attempt = nil, nil
}

func (t *trail) endDeploy(outcome string, err error) {
	if t.deploy != nil {
		t.deploy.SetAttributes(attribute.String("kedge.outcome", outcome))
		tracing.End(t.deploy, err)
	}
	t.deploy, t.revisions = nil, nil
}

// abandon is for an Application that this replica no longer works on.
func (t *trail) abandon() {
	t.endSync(nil)
	t.endDeploy("abandoned", nil)
}
