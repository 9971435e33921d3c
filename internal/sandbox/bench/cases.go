package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// bench is one run, and what it has measured.
type bench struct {
	options
	bin string

	floor       time.Duration
	kedge, argo *figures
	sizes       []*figures
	findings    [][]string
}

// fleetCases run one after another, on the Kedge that gave the main figures. Those that leave something behind come last.
var fleetCases = []struct {
	name string
	run  func(context.Context, *engine, *workload) (finding, error)
}{{"restart", restartCase}, {"chart", chartCase}, {"idle", idleCase}, {"large", largeCase}, {"foreign", foreignCase}, {"replicas", replicasCase}}

// ownCases start from nothing.
var ownCases = []struct {
	name string
	run  func(*bench, context.Context) (finding, error)
}{{"tree", (*bench).treeCase}, {"set", (*bench).setCase}, {"history", (*bench).historyCase}, {"size", (*bench).sizeCase}}

func caseNames() (names []string) {
	for _, c := range fleetCases {
		names = append(names, c.name)
	}
	for _, c := range ownCases {
		names = append(names, c.name)
	}
	return names
}

func parseCases(text string) ([]string, error) {
	if text == "all" {
		return caseNames(), nil
	}
	names := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
	for _, name := range names {
		if !slices.Contains(caseNames(), name) {
			return nil, fmt.Errorf("there is no case %q: give all, or some of %s", name, strings.Join(caseNames(), ", "))
		}
	}
	return names, nil
}

// run has one world at a time, so that nothing else shares the machine.
func (b *bench) run(ctx context.Context) (err error) {
	if b.floor, err = floor(ctx, b.apps); err != nil {
		return err
	}
	if err := b.withKedge(ctx, fmt.Sprint(b.apps), func(e *engine) error { return b.runFleet(ctx, e) }); err != nil {
		return err
	}
	if b.argoCD != "" {
		if err := b.withArgoCD(ctx, func(e *engine) error {
			load, err := e.newWorkload("app", b.apps)
			if err == nil {
				b.argo, err = e.measure(ctx, load)
			}
			return err
		}); err != nil {
			return err
		}
	}
	for _, c := range ownCases {
		if err := b.runCase(c.name, func() (finding, error) { return c.run(b, ctx) }); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) runFleet(ctx context.Context, e *engine) error {
	load, err := e.newWorkload("app", b.apps)
	if err == nil {
		b.kedge, err = e.measure(ctx, load)
	}
	if err == nil && slices.Contains(b.cases, "size") {
		b.kedge.restart, err = e.restart(ctx, load)
	}
	for _, c := range fleetCases {
		if err == nil {
			err = b.runCase(c.name, func() (finding, error) { return c.run(ctx, e, load) })
		}
	}
	return err
}

func (b *bench) runCase(name string, run func() (finding, error)) error {
	if !slices.Contains(b.cases, name) {
		return nil
	}
	progress("Case %s", name)
	found, err := run()
	if err != nil {
		return fmt.Errorf("case %s: %w", name, err)
	}
	progress("%s", found.text)
	b.findings = append(b.findings, []string{name, verdict(found.met), found.text})
	return nil
}
