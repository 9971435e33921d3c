package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/kedge-cd/kedge/internal/sandbox"
	"github.com/kedge-cd/kedge/internal/sandbox/port"
)

// profiles saves the profiles of Kedge's services. A nil one saves none.
type profiles struct {
	dir       string
	addresses map[string]string
}

func newProfiles(w *world, dir string, services []*sandbox.Service) (*profiles, error) {
	p := &profiles{dir: dir, addresses: map[string]string{}}
	for _, service := range services {
		reserved, err := port.Reserve()
		if err != nil {
			return nil, err
		}
		w.onClose(reserved.Release)
		p.addresses[service.Name] = reserved.Address()
		// A replica takes over its service's arguments, and must not take this port.
		service.Env = append(service.Env, "KEDGE_PROFILE_LISTEN="+reserved.Address())
	}
	return p, os.MkdirAll(dir, 0o750)
}

// during profiles the processor while work runs, and the heap after it. A profile's length is fixed when it begins,
// so there is a series of short ones, which go tool pprof adds up.
func (p *profiles) during(ctx context.Context, phase string, work func() error) error {
	if p == nil {
		return work()
	}
	working, done := context.WithCancel(ctx)
	var group errgroup.Group
	for service := range p.addresses {
		group.Go(func() error {
			for i := 0; working.Err() == nil; i++ {
				if err := p.save(ctx, service, "profile?seconds=4", fmt.Sprintf("%s.cpu%03d", phase, i)); err != nil {
					return err
				}
			}
			return p.save(ctx, service, "heap?gc=1", phase+".heap")
		})
	}
	group.Go(func() error {
		defer done()
		return work()
	})
	return group.Wait()
}

func (p *profiles) save(ctx context.Context, service, route, name string) error {
	profile, err := fetch(ctx, http.MethodGet, "http://"+p.addresses[service]+"/debug/pprof/"+route, "", nil)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(p.dir, service+"."+name+".prof"), profile, 0o600)
}
