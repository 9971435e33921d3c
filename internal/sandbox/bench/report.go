package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// finding is the outcome of a case of growth.
type finding struct {
	met  bool
	text string
}

// figure is a row of the main table. Its target is how many times smaller than Argo CD's it should be, or 0.
type figure struct {
	name   string
	target float64
	of     func(*figures) (value float64, text string)
}

func timed(d time.Duration) (float64, string) { return d.Seconds(), duration(d) }
func sized(bytes int64) (float64, string)     { return float64(bytes), size(bytes) }

var (
	bootstrapTime = figure{"Bootstrap", 12, func(f *figures) (float64, string) { return timed(f.bootstrap) }}
	bootstrapCPU  = figure{"CPU for the bootstrap", 20, func(f *figures) (float64, string) { return timed(f.bootstrapUsage.total().cpu) }}
	pushTime      = figure{"Push to cluster", 5, func(f *figures) (float64, string) { return timed(f.push) }}
	healTime      = figure{"Heal", 8, func(f *figures) (float64, string) { return timed(f.heal) }}
	memoryUsed    = figure{"Memory", 2.5, func(f *figures) (float64, string) { return sized(f.memory.total().memory) }}
	floorTime     = figure{"Floor of the bootstrap", 0, func(f *figures) (float64, string) { return timed(f.floor) }}
	restartTime   = figure{"Restart", 0, func(f *figures) (float64, string) { return timed(f.restart) }}

	mainFigures = []figure{
		bootstrapTime, bootstrapCPU, pushTime,
		{"CPU for a push", 10, func(f *figures) (float64, string) { return timed(f.pushCPU) }},
		healTime, memoryUsed,
		{"List", 3, func(f *figures) (float64, string) { return timed(f.list) }},
		{"Peak memory in the bootstrap", 0, func(f *figures) (float64, string) { return sized(f.peak) }},
		{"kube-apiserver's CPU in the bootstrap", 0, func(f *figures) (float64, string) { return timed(f.kubernetesCPU) }},
	}
)

func duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Round(time.Millisecond).Milliseconds())
	case d < 100*time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return fmt.Sprintf("%.0f s", d.Seconds())
}

func size(bytes int64) string {
	if bytes < 10e6 {
		return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
	}
	return fmt.Sprintf("%.0f MB", float64(bytes)/1e6)
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}

func table(out io.Writer, rows [][]string) {
	columns := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	_, _ = fmt.Fprintln(out)
	for _, row := range rows {
		_, _ = fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	_ = columns.Flush()
}

// report prints what has been measured so far.
func (b *bench) report(out io.Writer) {
	if b.kedge != nil {
		table(out, costRows("Kedge", b.kedge))
		table(out, requestRows("Kedge", b.kedge))
	}
	if b.argo != nil {
		table(out, costRows("Argo CD", b.argo))
		table(out, requestRows("Argo CD", b.argo))
	}
	if b.sizes != nil {
		table(out, costRows("Kedge", b.sizes[len(b.sizes)-1]))
		table(out, sizeRows(b.sizes))
	}
	if len(b.findings) > 0 {
		table(out, append([][]string{{"Case", "Target", "Measured"}}, b.findings...))
	}
	if b.kedge != nil {
		table(out, b.targetRows())
	}
}

func (b *bench) targetRows() [][]string {
	rows := [][]string{{fmt.Sprint(b.apps, " Applications"), "Kedge"}}
	if b.argo != nil {
		rows[0] = append(rows[0], "Argo CD", "Ratio", "Target")
	}
	for _, f := range mainFigures {
		ours, text := f.of(b.kedge)
		row := []string{f.name, text}
		if b.argo != nil {
			theirs, text := f.of(b.argo)
			if row = append(row, text, fmt.Sprintf("%.1f", theirs/ours), ""); f.target > 0 {
				row[4] = fmt.Sprintf("%g: %s", f.target, verdict(theirs/ours >= f.target))
			}
		}
		rows = append(rows, row)
	}
	if b.floor > 0 {
		rows = append(rows, []string{floorTime.name, duration(b.floor)})
	}
	return rows
}

func sizeRows(sizes []*figures) [][]string {
	count := figure{name: "Applications", of: func(f *figures) (float64, string) { return 0, fmt.Sprint(f.apps) }}
	var rows [][]string
	for _, f := range slices.Concat([]figure{count}, mainFigures, []figure{floorTime, restartTime}) {
		row := []string{f.name}
		for _, at := range sizes {
			_, text := f.of(at)
			row = append(row, text)
		}
		rows = append(rows, row)
	}
	return rows
}

func costRows(engine string, f *figures) [][]string {
	rows := [][]string{{fmt.Sprintf("%s's programs, with %d Applications", engine, f.apps), "CPU for the bootstrap", "Memory"}}
	for _, name := range slices.Sorted(maps.Keys(f.memory)) {
		rows = append(rows, []string{name, duration(f.bootstrapUsage[name].cpu), size(f.memory[name].memory)})
	}
	return rows
}

func requestRows(engine string, f *figures) [][]string {
	all := requests{}
	for _, counts := range f.requests {
		maps.Copy(all, counts)
	}
	rows := [][]string{{engine + "'s requests", "Bootstrap", fmt.Sprint(pushes, " pushes"), fmt.Sprint(heals, " heals")}}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		row := []string{name}
		for _, counts := range f.requests {
			row = append(row, fmt.Sprint(counts[name]))
		}
		rows = append(rows, row)
	}
	return rows
}
