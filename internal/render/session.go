package render

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/kedge-cd/kedge/internal/render/input"
	"github.com/kedge-cd/kedge/internal/render/worker"
	"github.com/kedge-cd/kedge/internal/rpc/repov1"
	"github.com/kedge-cd/kedge/internal/source"
	"github.com/kedge-cd/kedge/internal/tracing"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// session is the render of one source, and the input.Host of its worker.
type session struct {
	*request
	ctx     context.Context
	own     *member
	tree    *memoTree
	trace   *trace
	lenders map[string]*member
	remotes
}

func (r *request) render(ctx context.Context, m *member) (*repov1.Rendered, error) {
	if m.lendsOnly() {
		return &repov1.Rendered{}, nil
	}
	tree, err := m.files(ctx, r.engine.config.Sources)
	if err != nil {
		return nil, err
	}
	s := &session{request: r, ctx: ctx, own: m, tree: tree, trace: newTrace(), lenders: map[string]*member{}}

	// Detection runs each time, and its outcome is part of the key. So what it reads matters to the caller only.
	plan, err := s.detect()
	if fact := (*input.PathError)(nil); errors.As(err, &fact) {
		err = &source.InvalidError{Err: err}
	}
	if err != nil {
		return nil, err
	}
	detection := s.trace.questions()
	s.passCredentials = plan.spec.Helm != nil && plan.spec.Helm.PassCredentials

	out, reused, err := s.reuseOrRender(plan)
	switch {
	case err != nil:
		return nil, err
	case out.Failure != "" && out.volatile():
		// The fault may be in a remote input, and can be mended there.
		return nil, errors.New(out.Failure)
	case out.Failure != "":
		return nil, &source.InvalidError{Err: errors.New(out.Failure)}
	case reused:
		r.engine.count("reused", 1)
	default:
		r.engine.count("rendered", 1)
	}
	rendered := &repov1.Rendered{
		Type:           string(plan.kind),
		Manifests:      out.Manifests,
		NestedManifest: strings.ToValidUTF8(out.NestedManifest, "?"),
		Volatile:       out.volatile(),
	}
	for _, warning := range out.Warnings {
		rendered.Warnings = append(rendered.Warnings, strings.ToValidUTF8(warning, "?"))
	}
	s.report(rendered, append(detection, out.questions...))
	return rendered, nil
}

// report says what the result depends on, in the caller's terms.
func (s *session) report(rendered *repov1.Rendered, questions []question) {
	for _, q := range questions {
		owner := s.own
		if q.Ref != "" {
			owner = s.refs[q.Ref]
		}
		switch q.Topic {
		case askKind, askContent:
			owner.noteRead(q.Name)
		case askListing:
			owner.noteRead(source.ListingKey(q.Name))
		case askValue:
			rendered.UsesRevision = rendered.UsesRevision || isRevision(q.Name)
			rendered.UsesCapabilities = rendered.UsesCapabilities || q.Name == input.KubeVersion || q.Name == input.APIVersions
		case askRef:
		}
	}
}

// run renders the source in a worker.
func (s *session) run(plan *plan) (*outcome, error) {
	s.trace = newTrace()
	clear(s.lenders)
	config := s.engine.config
	job := &worker.Job{Type: plan.kind, Dir: plan.dir, CPU: config.Timeout, MaxDirectoryBytes: config.MaxDirectoryBytes}
	var err error
	if job.Spec, err = json.Marshal(plan.spec); err != nil {
		return nil, err
	}
	if plan.kind == v1alpha1.SourceTypeHelm {
		job.CPU = config.HelmTimeout
	}
	if plan.kind == v1alpha1.SourceTypePlugin {
		if job.Output, err = s.generate(plan); err != nil {
			return nil, err
		}
	}
	_, span := tracing.Start(s.ctx, "render", "kedge.tool", string(job.Type), "kedge.path", job.Dir)
	result, err := s.engine.pool.Run(s.ctx, &s.urgent, job, s, s.follow(s.tree, ""))
	span.End()
	if err != nil {
		return nil, err
	}
	result.Warnings = append(result.Warnings, s.warnings...)
	return &outcome{Result: result, Remotes: s.used, questions: s.trace.questions()}, nil
}

func (s *session) follow(tree source.Tree, ref string) input.FS {
	return input.Follow(s.ctx, tracedTree{tree: tree, trace: s.trace, ref: ref})
}

// Value implements input.Host.
func (s *session) Value(name string) string {
	s.trace.note(question{Topic: askValue, Name: name})
	return s.value(name)
}

// Ref implements input.Host.
func (s *session) Ref(name string) (input.FS, error) {
	s.trace.note(question{Topic: askRef, Name: name})
	tree, err := s.borrow(name)
	if err != nil {
		return nil, err
	}
	return s.follow(tree, name), nil
}

func (s *session) borrow(name string) (*memoTree, error) {
	lender := s.lenders[name]
	if lender == nil {
		var others []*member
		for _, other := range slices.Sorted(maps.Keys(s.lenders)) {
			others = append(others, s.lenders[other])
		}
		var err error
		if lender, err = s.ref(name, s.own, others); err != nil {
			return nil, err
		}
		s.lenders[name] = lender
	}
	return lender.files(s.ctx, s.engine.config.Sources)
}

// answer gives what a render would be told now.
func (s *session) answer(q question) (string, error) {
	switch {
	case q.Topic == askValue:
		return s.value(q.Name), nil
	case q.Topic == askRef:
		if _, err := s.borrow(q.Name); err != nil {
			return "", err
		}
		return s.lenders[q.Name].url(), nil
	case q.Ref == "":
		return s.tree.answer(s.ctx, q.Topic, q.Name)
	}
	tree, err := s.borrow(q.Ref)
	if err != nil {
		return "", err
	}
	return tree.answer(s.ctx, q.Topic, q.Name)
}
