package apps

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
)

func newApproveSet() *cobra.Command {
	cmd, namespace := newSetCommand("approve APPSET", "Show the Applications whose deletion waits for approval, and let them go", "kedge appset approve clients")
	return command.Run(command.Asks(cmd), func(c *command.Call) error {
		s, err := getSet(c, c.Args[0], *namespace)
		if err != nil {
			return err
		}
		for _, condition := range s.Status.Conditions {
			if condition.Type != "DeletionGuardWarning" || condition.Status != "True" {
				continue
			}
			// The message ends with the value that approves exactly its list.
			waiting, _, _ := strings.Cut(condition.Message, " To approve")
			list := condition.Message[strings.LastIndex(condition.Message, "=")+1:]
			c.Out.Line(waiting)
			if err := c.Confirm("let applicationset %s delete these", setName(s)); err != nil {
				return err
			}
			_, err := kedgepb.NewApplicationSetServiceClient(c).ApproveDeletion(c, &kedgepb.ApproveDeletionRequest{Name: s.Name, AppsetNamespace: s.Namespace, List: list})
			if err == nil {
				c.Out.Line("applicationset '", s.Name, "' approved")
			}
			return err
		}
		return fmt.Errorf("no deletion of applicationset %s waits for approval", setName(s))
	})
}
