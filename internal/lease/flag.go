package lease

import (
	"fmt"
	"time"

	"github.com/spf13/pflag"
)

// BindDuration declares --lease-duration. The default lets a dead replica's work resume within 30 s.
func BindDuration(flags *pflag.FlagSet, to *time.Duration) {
	*to = 20 * time.Second
	flags.Var((*duration)(to), "lease-duration", "how long a replica can be silent before another takes its work")
}

type duration time.Duration

func (d *duration) String() string { return time.Duration(*d).String() }
func (*duration) Type() string     { return "duration" }

func (d *duration) Set(text string) error {
	value, err := time.ParseDuration(text)
	// A Lease counts in seconds.
	if err != nil || value < time.Second || value > time.Hour || value%time.Second != 0 {
		return fmt.Errorf("give whole seconds from 1s to 1h, such as %s", d)
	}
	*d = duration(value)
	return nil
}
