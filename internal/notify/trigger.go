package notify

import (
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"sync"

	"github.com/argoproj/notifications-engine/pkg/triggers"
	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"
	"sigs.k8s.io/yaml"

	"github.com/kedge-cd/kedge/internal/notify/catalog"
)

// trigger is run here and not by the library, which tells nobody why an expression failed.
type trigger struct {
	entry
	conditions []condition
}

type condition struct {
	id            string
	when, oncePer *vm.Program
	send          []string
}

func (t *trigger) read(source []byte) error {
	if string(source) == "null" {
		return errors.New("it is empty: to turn a trigger off, write []")
	}
	var list []triggers.Condition
	if err := yaml.Unmarshal(source, &list); err != nil {
		return fmt.Errorf("a trigger is a list of {when, send, oncePer}: %w", err)
	}
	for i, c := range list {
		hash := sha1.Sum([]byte(c.When))
		when, whenErr := expr.Compile(cmp.Or(c.When, "false"))
		oncePer, oncePerErr := expr.Compile(cmp.Or(c.OncePer, "''"))
		if err := errors.Join(whenErr, oncePerErr); err != nil {
			return err
		}
		t.conditions = append(t.conditions, condition{fmt.Sprintf("[%d].%s", i, base64.RawURLEncoding.EncodeToString(hash[:])), when, oncePer, c.Send})
	}
	return nil
}

// Verdict is the outcome of one condition of a trigger.
type Verdict struct {
	Holds bool
	// OncePer is set only if it holds.
	OncePer   string
	Templates []string
	// Fault says why an expression failed. A condition that fails does not hold (API-42).
	Fault error

	id string
}

// Judge returns a function that runs triggers on a scene, on one goroutine.
func (c *Config) Judge(ctx context.Context, scene Scene) func(trigger string) ([]Verdict, error) {
	variables := sync.OnceValue(func() object { return c.variables(ctx, scene, "") })
	return func(name string) ([]Verdict, error) {
		t := c.triggers[name]
		if t == nil {
			return nil, fmt.Errorf("no trigger is named %q: none is built in, and %s has no key trigger.%[1]s", name, catalog.ConfigMap)
		}
		if t.fault != nil {
			return nil, t.fault
		}
		verdicts := make([]Verdict, len(t.conditions))
		for i, condition := range t.conditions {
			value, err := expr.Run(condition.when, variables())
			v := Verdict{id: condition.id, Templates: condition.send, Holds: value == true, Fault: err}
			if v.Holds {
				if value, v.Fault = expr.Run(condition.oncePer, variables()); v.Fault == nil {
					v.OncePer = fmt.Sprint(value)
				}
			}
			verdicts[i] = v
		}
		return verdicts, nil
	}
}
