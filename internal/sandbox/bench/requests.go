package main

import (
	"cmp"
	"path"

	"github.com/kedge-cd/kedge/internal/sandbox"
)

// requests counts by verb and resource.
type requests map[string]int

// mark is a point in an engine's requests.
type mark struct {
	kubernetes       int
	lookups, fetches int
}

func (e *engine) mark() (mark, error) {
	all, err := e.cluster.Requests()
	git := e.git.Requests()
	return mark{len(all), git.RefLookups, git.Fetches}, err
}

// requestsSince returns those to Kubernetes one by one, and counts them together with those to Git.
func (e *engine) requestsSince(m mark) (own []sandbox.Write, _ requests, _ error) {
	all, err := e.cluster.Requests()
	if err != nil {
		return nil, nil, err
	}
	git := e.git.Requests()
	counts := requests{"Git: ref advertisement": git.RefLookups - m.lookups, "Git: upload-pack": git.Fetches - m.fetches}
	for _, r := range all[m.kubernetes:] {
		if r.User != e.user {
			continue
		}
		name := r.Verb + " " + cmp.Or(path.Join(r.Resource, r.Subresource), "(discovery)")
		if r.Verb == "list" || r.Verb == "watch" {
			// An engine may follow every kind there is.
			name = r.Verb
		}
		if r.DryRun {
			name += " (dry run)"
		}
		own = append(own, r)
		counts[name]++
	}
	return own, counts, nil
}
