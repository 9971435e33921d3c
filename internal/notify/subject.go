package notify

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

type object = map[string]any

// Subject is one state of an Application or ApplicationSet. Only what picks its routes is kept decoded.
type Subject struct {
	outline
	raw []byte
	// removed is when an object went that had no finalizer, and so never had a deletionTimestamp.
	removed time.Time
}

type outline struct {
	Kind     string `json:"kind"`
	Metadata labelled
	Spec     struct {
		placed
		Template struct {
			Metadata labelled
			Spec     placed
		}
	}
	Status struct {
		ReconciledAt, ObservedAt metav1.Time
		OperationState           struct {
			Phase                 v1alpha1.OperationPhase
			StartedAt, FinishedAt metav1.Time
		}
	}
}

type labelled struct {
	Namespace, Name     string
	Labels, Annotations map[string]string
}

type placed struct {
	Project string
	Source  struct{ RepoURL string }
}

// NewSubject reads an object's JSON. Items of a list may lack their kind, so it is given.
func NewSubject(kind string, raw []byte) (*Subject, error) {
	s := &Subject{raw: raw}
	if err := json.Unmarshal(raw, &s.outline); err != nil {
		return nil, fmt.Errorf("read the %s: %w", kind, err)
	}
	s.Kind = kind
	return s, nil
}

// Removed returns the state of an object that has gone.
func (s *Subject) Removed() *Subject {
	removed := *s
	removed.removed = time.Now()
	return &removed
}

func (s *Subject) isSet() bool { return s.Kind == v1alpha1.ApplicationSetKind }

// Project names the project of an Application, or of those that a set generates.
func (s *Subject) Project() string {
	return cmp.Or(s.Spec.Project, s.Spec.Template.Spec.Project, application.DefaultProject)
}

// Settled is false between the end of an operation and the next comparison, while health and sync status are still
// those from before it.
func (s *Subject) Settled() bool {
	operation := s.Status.OperationState
	if !s.removed.IsZero() || (operation.Phase != v1alpha1.OperationSucceeded && !s.Failed()) {
		return true
	}
	return !operation.FinishedAt.After(s.Status.ReconciledAt.Time) || !operation.FinishedAt.After(s.Status.ObservedAt.Time)
}

// Failed reports whether the last operation ended badly.
func (s *Subject) Failed() bool {
	phase := s.Status.OperationState.Phase
	return phase == v1alpha1.OperationFailed || phase == v1alpha1.OperationError
}

// decode returns a copy, since templates can change what they are given.
func (s *Subject) decode() object {
	whole := decode(s.raw)
	whole["kind"] = s.Kind
	if metadata, ok := whole["metadata"].(object); ok && !s.removed.IsZero() && metadata["deletionTimestamp"] == nil {
		metadata["deletionTimestamp"] = s.removed.UTC().Format(time.RFC3339)
	}
	return whole
}

// decode gives whole numbers as int64, which is what users' templates compare with. No JSON gives an empty object.
func decode(raw []byte) object {
	whole := object{}
	_ = utiljson.Unmarshal(raw, &whole)
	return whole
}
