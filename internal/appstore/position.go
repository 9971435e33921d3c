package appstore

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kedge-cd/kedge/internal/live"
)

// Newest is the resource version of the latest change that the store has told of. Another store can Reach it.
func (s *Store) Newest() string {
	s.changing.Lock()
	defer s.changing.Unlock()
	return s.newest
}

// Reach returns once the store has told of every change up to a resource version.
func (s *Store) Reach(ctx context.Context, version string) error {
	for {
		s.changing.Lock()
		ahead, _ := live.Newer(version, s.streamed)
		reached := s.streamed != "" && !ahead
		if s.advanced == nil {
			s.advanced = make(chan struct{})
		}
		advanced := s.advanced
		s.changing.Unlock()
		if reached {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-advanced:
		}
	}
}

func (s *Store) advance(version string) {
	if s.streamed = version; s.advanced != nil {
		close(s.advanced)
		s.advanced = nil
	}
}

// Reread asks the server for an Application, whose last writer's changes the stream may not have brought yet.
// It returns ErrChanged if that has gone.
func (s *Store) Reread(ctx context.Context, known *Record) (*Record, error) {
	current, err := s.read(ctx, known)
	if apierrors.IsNotFound(err) || (err == nil && current.UID != known.UID) {
		return nil, ErrChanged
	}
	return current, err
}
