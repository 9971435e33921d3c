package notifications

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"github.com/kedge-cd/kedge/internal/notify"
	"github.com/kedge-cd/kedge/internal/queue"
)

const (
	outboxSize = 20
	// mostUnanswered bounds the connections that a destination can hold open, since a call cannot be cancelled.
	mostUnanswered = 32
	// stopGrace lets a call end and be recorded, before another replica would make it again.
	stopGrace = 10 * time.Second
)

// address names an outbox.
type address struct {
	object *object
	// destination is also its lane, so one that is slow holds up no other.
	destination string
}

// outbox has one object's messages to one destination, oldest first.
type outbox struct {
	address
	messages []*message
	// failures counts the rounds in a row that left something unsent.
	failures int
	retry    *time.Timer
}

type message struct {
	notify.Route
	key       string
	templates []string
	oncePer   bool
	// state is the one that triggered it. The text is written at each attempt, so that a mended template takes effect.
	state  *notify.Subject
	queued time.Time

	// Only its outbox's round uses these. answer is set while a call has not been seen to end.
	attempts int
	called   time.Time
	answer   chan error
}

// enqueue needs the lock, as post does.
func (c *controller) enqueue(o *object, m *message) {
	at := address{o, fmt.Sprintf("%q", []string{m.Tenant, m.Service, m.Recipient})}
	box := c.outboxes[at]
	if box == nil {
		box = &outbox{address: at}
		c.outboxes[at] = box
	}
	if slices.ContainsFunc(box.messages, func(waiting *message) bool { return waiting.key == m.key }) {
		return
	}
	m.queued = time.Now()
	if box.messages = append(box.messages, m); len(box.messages) > outboxSize {
		if i := slices.IndexFunc(box.messages, func(waiting *message) bool { return !o.holding[waiting.key] }); i >= 0 {
			c.drop(box, box.messages[i], fmt.Sprintf("%d newer messages wait", outboxSize))
		}
	}
	c.post(box)
}

func (c *controller) post(box *outbox) { c.sending.Add(box, box.destination, queue.Change) }

func (box *outbox) remove(m *message) {
	box.messages = slices.DeleteFunc(box.messages, func(waiting *message) bool { return waiting == m })
}

func (c *controller) drop(box *outbox, m *message, why string) {
	box.remove(m)
	c.warn(box.object.ref, reasonDropped, fmt.Sprintf("gave up on %s: %s", m.Route, why))
}

// deliver is one round: it tries each message of an outbox once, in order. One that fails does not hold up the next.
func (c *controller) deliver(ctx context.Context, box *outbox) {
	o := box.object
	c.mu.Lock()
	box.messages = slices.DeleteFunc(box.messages, func(m *message) bool { return !slices.Contains(o.routes, m.Route) })
	round := slices.Clone(box.messages)
	c.mu.Unlock()

	var failed []*message
	overtaken := 0
	for _, m := range round {
		if ctx.Err() != nil {
			return
		}
		if !c.try(ctx, box, m) {
			failed = append(failed, m)
			continue
		}
		overtaken = len(failed)
		c.mu.Lock()
		if box.remove(m); m.oncePer || o.holding[m.key] {
			o.remember(m.key)
		}
		c.mu.Unlock()
		c.save(ctx, o)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	for i, m := range failed {
		switch {
		case o.holding[m.key] && !o.gone:
		case i < overtaken:
			// "Syncing" after "deployed" would leave a commit's status wrong.
			c.drop(box, m, "it no longer holds, and a later message has been sent")
		case time.Since(m.queued) > c.config.pace.stale:
			c.drop(box, m, fmt.Sprintf("it no longer holds, and has been tried for %s", c.config.pace.stale))
		}
	}
	if box.retry != nil {
		box.retry.Stop()
	}
	if len(box.messages) > 0 && len(failed) > 0 {
		box.failures++
		box.retry = time.AfterFunc(queue.Backoff(box.failures, c.config.pace.firstRetry, c.config.pace.lastRetry), func() {
			// It waits behind the destination's new messages.
			c.sending.Add(box, box.destination, queue.Periodic)
		})
	} else if len(box.messages) == 0 && c.outboxes[box.address] == box {
		delete(c.outboxes, box.address)
	}
}

// try reports an attempt, and whether the message is done with.
func (c *controller) try(ctx context.Context, box *outbox, m *message) bool {
	v, of := c.view.Load(), box.object.ref
	config := v.configs[m.Tenant]
	if config == nil {
		return false
	}
	err := c.call(ctx, v, box, m)
	if err != nil && ctx.Err() != nil {
		return false
	}
	m.attempts++
	c.deliveries.WithLabelValues(m.Trigger, m.Service, strconv.FormatBool(err == nil)).Inc()
	switch {
	case err == nil:
		slog.Info("sent a notification", "object", nameOf(of), "route", m.String())
		if m.attempts > 1 {
			c.note(of, reasonSent, fmt.Sprintf("sent %s at attempt %d", m.Route, m.attempts))
		}
	case notify.Final(err):
		c.warn(of, reasonDropped, fmt.Sprintf("gave up on %s: %v", m.Route, err))
	default:
		c.warn(of, reasonFailed, fmt.Sprintf("could not send %s, and will try again: %s", m.Route, config.Redact(err)))
		return false
	}
	return true
}

// call sends a message, or looks again for the answer to a call that was slow: that may yet succeed.
func (c *controller) call(ctx context.Context, v *view, box *outbox, m *message) error {
	pace := c.config.pace
	if m.answer == nil || (len(m.answer) == 0 && time.Since(m.called) > pace.abandon) {
		composed, err := v.configs[m.Tenant].Compose(ctx, c.sceneOf(v, m.state), m.templates, m.Destination)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if !c.countCall(box.destination, 1) {
			return fmt.Errorf("%d earlier calls have had no answer", mostUnanswered)
		}
		answer, called := make(chan error, 1), time.Now()
		m.answer, m.called = answer, called
		go func() {
			answer <- composed.Send()
			if c.countCall(box.destination, -1); time.Since(called) > pace.answer {
				c.post(box)
			}
		}()
	}
	patience, cancel := context.WithDeadline(context.WithoutCancel(ctx), m.called.Add(pace.answer))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, cancel) })()
	var err error
	select {
	case err = <-m.answer:
	case <-patience.Done():
		if len(m.answer) == 0 {
			return fmt.Errorf("no answer within %s", pace.answer)
		}
		err = <-m.answer
	}
	m.answer = nil
	return err
}

// countCall changes the number of a destination's open calls, unless that would pass the limit.
func (c *controller) countCall(destination string, change int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	count := c.unanswered[destination] + change
	if count == 0 {
		delete(c.unanswered, destination)
	} else if count <= mostUnanswered {
		c.unanswered[destination] = count
	}
	return count <= mostUnanswered
}
