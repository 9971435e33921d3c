package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// An engine is quiet once it has used less than quietShare of a core over quietSamples.
	sampleEvery  = 250 * time.Millisecond
	quietSamples = 6
	quietShare   = 0.03
	// tick is the unit of times in /proc, on every architecture.
	tick = 10 * time.Millisecond
)

// cost is the processor time so far, and the anonymous resident memory now.
type cost struct {
	cpu    time.Duration
	memory int64
}

// usage gives the cost of each of an engine's programs, Redis among them.
type usage map[string]cost

func (u usage) total() (sum cost) {
	for _, c := range u {
		sum.cpu, sum.memory = sum.cpu+c.cpu, sum.memory+c.memory
	}
	return sum
}

// since takes off the processor time that was used before.
func (u usage) since(before usage) usage {
	spent := usage{}
	for name, c := range u {
		spent[name] = cost{c.cpu - before[name].cpu, c.memory}
	}
	return spent
}

func (e *engine) usage() usage {
	u := usage{e.redis.Name: ownCost(e.redis.PID())}
	for _, service := range e.services() {
		u[service.Name] = ownCost(service.PID())
		if children := childrenCost(service.PID()); children != (cost{}) {
			u[service.Name+"'s children"] = children
		}
	}
	return u
}

// ownCost is zero for a process that has gone.
func ownCost(pid int) (c cost) {
	// This is the process's clock, as clock_getcpuclockid(3) gives it. Ticks are too coarse for one push.
	var used unix.Timespec
	if pid == 0 || unix.ClockGettime(int32(^pid<<3|2), &used) != nil {
		return c
	}
	c.cpu = time.Duration(used.Nano())
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, line, _ := bytes.Cut(status, []byte("RssAnon:"))
	_, _ = fmt.Sscan(string(line), &c.memory)
	c.memory <<= 10
	return c
}

// childrenCost covers all descendants, running or ended.
func childrenCost(pid int) (c cost) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 14 {
		// These are cutime and cstime.
		c.cpu = time.Duration(number(fields[13])+number(fields[14])) * tick
	}
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, thread := range threads {
		children, _ := os.ReadFile(thread)
		for child := range strings.FieldsSeq(string(children)) {
			own, below := ownCost(number(child)), childrenCost(number(child))
			c.cpu, c.memory = c.cpu+own.cpu+below.cpu, c.memory+own.memory+below.memory
		}
	}
	return c
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// quiet waits until the engine is quiet, and returns its usage then, and when it was last busy.
func (e *engine) quiet(ctx context.Context) (_ usage, busy time.Time, _ error) {
	ctx, cancel := context.WithTimeoutCause(ctx, 2*patience, fmt.Errorf("%s does not become quiet", e.name))
	defer cancel()
	busy = time.Now()
	for used := []time.Duration{e.usage().total().cpu}; ; {
		if err := sleep(ctx, sampleEvery); err != nil {
			return nil, busy, err
		}
		u := e.usage()
		used = append(used, u.total().cpu)
		last := len(used) - 1
		if used[last]-used[last-1] > sampleEvery/4 {
			busy = time.Now()
		}
		if last >= quietSamples && (used[last]-used[last-quietSamples]).Seconds() < quietShare*quietSamples*sampleEvery.Seconds() {
			return u, busy, e.crashed()
		}
	}
}

// watchPeak samples the engine's memory until peak is called.
func (e *engine) watchPeak(ctx context.Context) (peak func() int64) {
	ctx, cancel := context.WithCancel(ctx)
	result := make(chan int64, 1)
	go func() {
		most := e.usage().total().memory
		for sleep(ctx, 2*sampleEvery) == nil {
			most = max(most, e.usage().total().memory)
		}
		result <- most
	}()
	return func() int64 {
		cancel()
		return <-result
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
