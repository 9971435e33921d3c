package appcontroller

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/live"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// resultSources are what an operation deploys or deployed.
func resultSources(result *v1alpha1.SyncOperationResult) (application.Sources, []string) {
	return application.SourcesOf(result.Source, result.Sources), application.Revisions(result.Revision, result.Revisions)
}

// pin returns the operation's manifests. The first call fixes its sources and revisions in the sync result,
// and they stay the same through restarts and retries.
func (p *pass) pin(state *v1alpha1.OperationState) (*render, error) {
	a, request := p.mem.attempt, state.Operation.Sync
	if a.render != nil {
		return a.render, nil
	}
	sources, revisions := application.SourcesOf(request.Source, request.Sources), application.Revisions(request.Revision, request.Revisions)
	if len(sources.List) == 0 {
		sources = p.sources
	}
	fixed := state.SyncResult != nil
	if fixed {
		if pinned, at := resultSources(state.SyncResult); len(pinned.List) > 0 && len(at) > 0 {
			sources, revisions = pinned, at
		} else {
			fixed = false
		}
	}
	// The head comes first even for other revisions: a rollback must know what it leaves.
	if !fixed && p.pending {
		return nil, live.ErrPending
	}
	r, err := p.operationRender(request, sources, revisions, fixed)
	if err != nil {
		return nil, err
	}
	if !fixed {
		p.fix(state, r)
		p.noteRollback(state)
	}
	a.render = r
	return r, nil
}

func (p *pass) operationRender(request *v1alpha1.SyncOperation, sources application.Sources, revisions []string, fixed bool) (*render, error) {
	ownSources := sources.Digest() == p.sources.Digest()
	switch {
	case len(request.Manifests) > 0:
		return p.localRender(request.Manifests)
	case ownSources && p.head != nil && slices.Equal(revisions, p.mem.head.revisions):
		return p.mem.head, nil
	case ownSources && len(revisions) == 0 && p.fault != nil:
		return nil, fmt.Errorf("%s: %w", v1alpha1.ConditionComparisonError, p.fault)
	case ownSources && len(revisions) == 0:
		return p.mem.head, nil
	}
	return p.renderAt(&p.mem.attempt.job, sources, revisions, fixed)
}

// localRender takes manifests that came with the operation.
func (p *pass) localRender(manifests []string) (*render, error) {
	if p.mem.request.signed() {
		return nil, errors.New("local manifests cannot be synced, because the project demands signed commits")
	}
	r := &render{request: p.mem.request, revisions: p.heads.Revisions}
	for i, text := range manifests {
		data, err := yaml.YAMLToJSON([]byte(text))
		if err == nil {
			err = r.add([][]byte{data})
		}
		if err != nil {
			return nil, fmt.Errorf("manifest %d of the operation: %w", i+1, err)
		}
	}
	return r, nil
}

// fix starts the sync result.
func (p *pass) fix(state *v1alpha1.OperationState, r *render) {
	result := cmp.Or(state.SyncResult, &v1alpha1.SyncOperationResult{})
	result.Source, result.Sources = r.request.sources.Spell()
	result.Revision, result.Revisions = r.request.sources.SpellRevisions(r.revisions)
	result.ManagedNamespaceMetadata = application.NamespaceMetadata(p.app)
	state.SyncResult = result
	if !state.Operation.Sync.DryRun {
		p.annotate(application.RetargetedAnnotation, "")
		if r != p.mem.synced {
			p.mem.synced = nil
		}
	}
}
