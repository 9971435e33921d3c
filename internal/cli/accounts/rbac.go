package accounts

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/pkg/api/kedgepb"
)

func newRBAC() *cobra.Command {
	cmd := command.New("can ACTION RESOURCE [OBJECT]", `Say whether a request is allowed, and which line of the policy decides

OBJECT is * by default. It exits with 0 for yes, and with 1 for no.`,
		"kedge rbac can sync applications shop/web",
		"kedge rbac can delete applications shop/web --group shop-team")
	subject := cmd.Flags().String("as", "", "ask about this account, role or user id, instead of yourself")
	groups := cmd.Flags().StringArray("group", nil, "ask about a member of this group; may be repeated")
	output := command.Output(cmd, "wide")
	return command.Group("rbac", "Explain permissions", command.Run(cmd, func(c *command.Call) error {
		decision, err := kedgepb.NewPolicyServiceClient(c).Decide(c, &kedgepb.DecideRequest{
			Action: c.Args[0], Resource: c.Args[1], Object: cmp.Or(c.Arg(2), "*"), Subject: *subject, Groups: *groups,
		})
		if err != nil {
			return err
		}
		if output.IsData() {
			err = c.Out.Data(output.Value, map[string]any{
				"allowed": decision.GetAllowed(), "subject": decision.GetSubject(),
				"line": decision.GetLine(), "source": decision.GetSource(), "lineNumber": decision.GetLineNumber(),
			})
		} else {
			printDecision(c, decision)
		}
		if err == nil && !decision.GetAllowed() {
			return command.No("")
		}
		return err
	}))
}

func printDecision(c *command.Call, decision *kedgepb.DecideResponse) {
	c.Out.Line(map[bool]string{true: "yes", false: "no"}[decision.GetAllowed()])
	if decision.GetLine() == "" {
		c.Out.Line("No line of the policy covers this request.")
		return
	}
	place := decision.GetSource()
	if decision.GetLineNumber() > 0 {
		place += fmt.Sprint(", line ", decision.GetLineNumber())
	}
	c.Out.Field(9, "Line:", decision.GetLine())
	c.Out.Field(9, "In:", place)
	c.Out.Field(9, "Subject:", decision.GetSubject())
}
