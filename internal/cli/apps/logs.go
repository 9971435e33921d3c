package apps

import (
	"errors"
	"io"
	"regexp"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/kedge-cd/kedge/internal/cli/client"
	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/pkg/api/applicationpb"
	"github.com/kedge-cd/kedge/pkg/api/k8spb"
)

// colors are common in logs, and would only be clutter if they were spelled out.
var colors = regexp.MustCompile(`\x1b\[[0-9;]*m`)

type logsCommand struct {
	query                   *applicationpb.ApplicationPodLogsQuery
	prefix, timestamps, raw bool
	// resumed is the time of the last line before a stream was cut.
	last, resumed time.Time
}

func newLogs() *cobra.Command {
	cmd := newCommand("logs APP", "Print the logs of an Application's Pods, merged by time",
		"kedge app logs web --follow", "kedge app logs web --kind Deployment --name web --tail 100 --prefix")
	flags := cmd.Flags()
	l := &logsCommand{query: &applicationpb.ApplicationPodLogsQuery{
		Group:        flags.String("group", "", "only the Pods below objects of this API group"),
		Kind:         flags.String("kind", "", "only the Pods below objects of this kind"),
		Namespace:    flags.String("namespace", "", "only the Pods below objects in this namespace"),
		ResourceName: flags.String("name", "", "only the Pods below objects of this name"),
		Container:    flags.StringP("container", "c", "", "the container; by default a Pod's first"),
		Follow:       flags.BoolP("follow", "f", false, "go on printing new lines"),
		Previous:     flags.BoolP("previous", "p", false, "the logs of the container before its last restart"),
		TailLines:    flags.Int64("tail", 0, "only this many of the last lines"),
		SinceSeconds: flags.Int64("since-seconds", 0, "only the lines of this many last seconds"),
		UntilTime:    flags.String("until-time", "", "only the lines before this time, in RFC 3339"),
		Filter:       flags.String("filter", "", "only the lines with this text or, after a leading !, without it"),
		MatchCase:    flags.BoolP("match-case", "m", false, "tell capitals from small letters in --filter"),
	}}
	flags.BoolVar(&l.prefix, "prefix", false, "begin each line with its Pod's name")
	flags.BoolVar(&l.timestamps, "timestamps", false, "begin each line with its time")
	flags.BoolVar(&l.raw, "raw", false, "keep colours and other control characters, which lets a container steer your terminal")
	return command.Run(cmd, func(c *command.Call) error {
		r := named(c)
		l.query.Name, l.query.AppNamespace = &r.name, &r.namespace
		for cutSince := (time.Time{}); ; {
			opened, before := time.Now(), l.last
			err := l.stream(c)
			if cutSince.IsZero() || l.last != before || time.Since(opened) > 10*time.Second {
				cutSince = time.Now()
			}
			// Proxies cut streams that are quiet.
			cut := errors.Is(err, io.EOF) || status.Code(err) == codes.Unavailable || status.Code(err) == codes.Internal
			if !cut || !l.query.GetFollow() || time.Since(cutSince) > reconnectLimit || !client.Pause(c, time.Second) {
				return err
			}
			if l.resumed = l.last; !l.last.IsZero() {
				l.query.SinceTime, l.query.SinceSeconds, l.query.TailLines = &k8spb.Time{Seconds: new(l.last.Unix())}, nil, nil
			}
		}
	})
}

// stream gives nil only after the entry that marks the end.
func (l *logsCommand) stream(c *command.Call) error {
	entries, err := service(c).PodLogs(c, l.query)
	for err == nil && c.Out.Err() == nil {
		var entry *applicationpb.LogEntry
		if entry, err = entries.Recv(); err != nil || entry.GetLast() {
			break
		}
		at := time.Unix(entry.GetTimeStamp().GetSeconds(), int64(entry.GetTimeStamp().GetNanos()))
		if !at.After(l.resumed) {
			continue
		}
		l.last = at
		if l.timestamps {
			c.Out.Printf("%s ", entry.GetTimeStampStr())
		}
		if l.prefix {
			c.Out.Printf("[%s] ", entry.GetPodName())
		}
		if l.raw {
			c.Out.Raw(entry.GetContent() + "\n")
		} else {
			c.Out.Printf("%s\n", colors.ReplaceAllString(entry.GetContent(), ""))
		}
	}
	return err
}
