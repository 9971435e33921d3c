package command

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
)

// Pairs reads the KEY=VALUE values of a flag.
func Pairs(flag string, values []string) (map[string]string, error) {
	pairs := map[string]string{}
	for _, pair := range values {
		key, value, found := strings.Cut(pair, "=")
		if !found || key == "" {
			return nil, fmt.Errorf("--%s takes KEY=VALUE, not %q", flag, pair)
		}
		pairs[key] = value
	}
	return pairs, nil
}

// Lifetime reads --expires-in, such as 90m or 7d, as seconds. 0 is for ever.
func Lifetime(text string) (int64, error) {
	duration, err := time.ParseDuration(text)
	if digits, ok := strings.CutSuffix(text, "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(digits, 10, 16)
		duration = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || duration < 0 {
		return 0, fmt.Errorf("--expires-in is %q: write a time such as 90m, 12h or 7d", text)
	}
	// Rounding down could make a short life an endless one.
	return int64(math.Ceil(duration.Seconds())), nil
}

// Timeout adds --timeout, for Limited.
func Timeout(cmd *cobra.Command) {
	cmd.Flags().Uint32("timeout", 0, "give up after this many `SECONDS`; 0 is never")
}

// Limited does work under --timeout.
func (c *Call) Limited(what string, work func(*Call) error) error {
	seconds, _ := c.Command.Flags().GetUint32("timeout")
	if seconds == 0 {
		return work(c)
	}
	deadline := time.Now().Add(time.Duration(seconds) * time.Second)
	ctx, cancel := context.WithDeadline(c.Context, deadline)
	defer cancel()
	err := work(c.With(ctx))
	// The server knows the deadline too, and may be the first to notice it.
	if err != nil && time.Until(deadline) < 50*time.Millisecond {
		return fmt.Errorf("%w after %ds, waiting for %s", ErrTimeout, seconds, what)
	}
	return err
}

// Persist does a read and a write again for as long as others write in between, up to ten times.
func Persist(attempt func() error) error {
	backoff := wait.Backoff{Steps: 10, Duration: 20 * time.Millisecond, Factor: 1.5, Jitter: 1}
	return retry.OnError(backoff, func(err error) bool { return status.Code(err) == codes.Aborted }, attempt)
}

// Qualified splits NAMESPACE/NAME. A bare name has the namespace given.
func Qualified(text, namespace string) (string, string) {
	if before, after, found := strings.Cut(text, "/"); found {
		return before, after
	}
	return namespace, text
}

// Put replaces the element that has the same key, or appends.
func Put[T any, K comparable](list []T, element T, key func(T) K) []T {
	if i := slices.IndexFunc(list, func(other T) bool { return key(other) == key(element) }); i >= 0 {
		list[i] = element
		return list
	}
	return append(list, element)
}

// Add appends what a list lacks.
func Add[T comparable](list []T, elements ...T) []T {
	for _, element := range elements {
		if !slices.Contains(list, element) {
			list = append(list, element)
		}
	}
	return list
}

// Remove takes elements out of a list.
func Remove[T comparable](list []T, elements ...T) []T {
	return slices.DeleteFunc(list, func(element T) bool { return slices.Contains(elements, element) })
}

// Map converts each element.
func Map[T, U any](list []T, convert func(T) U) []U {
	converted := make([]U, len(list))
	for i, element := range list {
		converted[i] = convert(element)
	}
	return converted
}
