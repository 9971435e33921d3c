package projects

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kedge-cd/kedge/internal/cli/client"
	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	rules "github.com/kedge-cd/kedge/internal/project"
	"github.com/kedge-cd/kedge/pkg/api/projectpb"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

type role = v1alpha1.ProjectRole

func newRoles() *cobra.Command {
	return command.Group("role", "Manage a project's roles and their tokens",
		newListRoles(), newGetRole(), newCreateRole(), newDeleteRole(), newAddPolicy(), newRemovePolicy(),
		changeRole(command.New("add-group PROJECT ROLE NAME", "Give a role to a group of the identity provider", "kedge proj role add-group shop deployer shop-team"),
			func(c *command.Call, r *role) error { r.Groups = command.Add(r.Groups, c.Args[2]); return nil }),
		changeRole(command.New("remove-group PROJECT ROLE NAME", "Take a role from a group", "kedge proj role remove-group shop deployer shop-team"),
			func(c *command.Call, r *role) error { return without(&r.Groups, "group in that role", is(c.Args[2])) }),
		newCreateToken(), newListTokens(), newDeleteToken())
}

func findRole(c *command.Call, s *spec) (*role, error) {
	i := slices.IndexFunc(s.Roles, func(r role) bool { return r.Name == c.Args[1] })
	if i < 0 {
		return nil, fmt.Errorf("project %s has no role %q", c.Args[0], c.Args[1])
	}
	return &s.Roles[i], nil
}

// getRole has the tokens of the status too, which outlast a spec that is applied from Git.
func getRole(c *command.Call) (*role, error) {
	p, err := get(c)
	if err != nil {
		return nil, err
	}
	r, err := findRole(c, &p.Spec)
	if err == nil {
		r.JWTTokens = command.Add(r.JWTTokens, p.Status.JWTTokensByRole[r.Name].Items...)
	}
	return r, err
}

func changeRole(cmd *cobra.Command, edit func(*command.Call, *role) error) *cobra.Command {
	return change(cmd, func(c *command.Call, s *spec) error {
		r, err := findRole(c, s)
		if err != nil {
			return err
		}
		return edit(c, r)
	})
}

var roleListing = command.Listing[role]{
	Header: command.Header("ROLE-NAME DESCRIPTION"), Row: func(r role) []any { return []any{r.Name, r.Description} }, Name: func(r role) string { return r.Name },
}

func newListRoles() *cobra.Command {
	cmd := command.New("list PROJECT", "List a project's roles", "kedge proj role list shop")
	output := command.Output(cmd, "wide", "name")
	return command.Run(cmd, func(c *command.Call) error {
		p, err := get(c)
		if err != nil {
			return err
		}
		return roleListing.Print(c, output, p.Spec.Roles)
	})
}

func newGetRole() *cobra.Command {
	cmd := command.New("get PROJECT ROLE", "Show a role's policy, groups and tokens", "kedge proj role get shop deployer")
	output := command.Output(cmd, "wide")
	return command.Run(cmd, func(c *command.Call) error {
		r, err := getRole(c)
		if err != nil {
			return err
		}
		if output.IsData() {
			return c.Out.Data(output.Value, r)
		}
		c.Out.Field(15, "Role Name:", r.Name)
		c.Out.Field(15, "Description:", r.Description)
		c.Out.Line("Policies:")
		for _, policy := range r.Policies {
			c.Out.Line(policy)
		}
		c.Out.Line("Groups:")
		for _, group := range r.Groups {
			c.Out.Line("  - ", group)
		}
		c.Out.Line("JWT Tokens:")
		table := terminal.NewTable("ID", "ISSUED-AT", "EXPIRES-AT")
		for _, token := range r.JWTTokens {
			table.Row(token.ID, token.IssuedAt, command.Timestamp(token.ExpiresAt))
		}
		c.Out.Table(table)
		return nil
	})
}

func newCreateRole() *cobra.Command {
	cmd := command.New("create PROJECT ROLE", "Create a role, unless it exists", "kedge proj role create shop deployer")
	description := cmd.Flags().String("description", "", "what the role is for")
	return change(cmd, func(c *command.Call, s *spec) error {
		if _, absent := findRole(c, s); absent != nil {
			s.Roles = append(s.Roles, role{Name: c.Args[1], Description: *description})
		}
		return nil
	})
}

func newDeleteRole() *cobra.Command {
	cmd := command.New("delete PROJECT ROLE", "Delete a role, which ends its tokens", "kedge proj role delete shop deployer")
	return change(command.Asks(cmd), func(c *command.Call, s *spec) error {
		if err := without(&s.Roles, "role", func(r role) bool { return r.Name == c.Args[1] }); err != nil {
			return err
		}
		return c.Confirm("delete the role %s of project %s", c.Args[1], c.Args[0])
	})
}

// bindPolicy returns what writes the flags as a line of policy.
func bindPolicy(cmd *cobra.Command) func(*command.Call) (string, error) {
	action := cmd.Flags().StringP("action", "a", "", "the action, such as get, sync or *")
	object := cmd.Flags().StringP("object", "o", "", "a name within the project, or a pattern")
	resource := cmd.Flags().StringP("resource", "r", "applications", "the resource, such as applications, logs or exec")
	permission := command.Choose(cmd, "permission", "p", "the effect", "allow", "deny")
	_ = errors.Join(cmd.MarkFlagRequired("action"), cmd.MarkFlagRequired("object"))
	return func(c *command.Call) (string, error) {
		if strings.ContainsAny(*action+*object+*resource, ",\r\n") {
			return "", errors.New("a part of a policy cannot hold a comma or a line break")
		}
		return fmt.Sprintf("p, proj:%s:%s, %s, %s, %[1]s/%[5]s, %s", c.Args[0], c.Args[1], *resource, *action, *object, permission.Value), nil
	}
}

func samePolicy(line string) func(string) bool {
	return func(other string) bool { return rules.NormalizePolicy(other) == rules.NormalizePolicy(line) }
}

func newAddPolicy() *cobra.Command {
	cmd := command.New("add-policy PROJECT ROLE", "Add a line to a role's policy", "kedge proj role add-policy shop deployer --action sync --object '*'")
	policy := bindPolicy(cmd)
	return changeRole(cmd, func(c *command.Call, r *role) error {
		line, err := policy(c)
		if err == nil && !slices.ContainsFunc(r.Policies, samePolicy(line)) {
			r.Policies = append(r.Policies, line)
		}
		return err
	})
}

func newRemovePolicy() *cobra.Command {
	cmd := command.New("remove-policy PROJECT ROLE", "Take a line from a role's policy", "kedge proj role remove-policy shop deployer --action sync --object '*'")
	policy := bindPolicy(cmd)
	return changeRole(cmd, func(c *command.Call, r *role) error {
		line, err := policy(c)
		if err != nil {
			return err
		}
		return without(&r.Policies, "line: "+line, samePolicy(line))
	})
}

func newCreateToken() *cobra.Command {
	cmd := command.New("create-token PROJECT ROLE", "Make a token for a role, and print it", "kedge proj role create-token shop deployer --expires-in 90d --token-only")
	cmd.Aliases = []string{"token-create"}
	expires := cmd.Flags().StringP("expires-in", "e", "", "its life, such as 12h or 90d; by default for ever")
	id := cmd.Flags().StringP("id", "i", "", "its id; by default a random one")
	bare := cmd.Flags().BoolP("token-only", "t", false, "print nothing but the token")
	return command.Run(cmd, func(c *command.Call) error {
		seconds, err := command.Lifetime(cmp.Or(*expires, "0s"))
		if err != nil {
			return err
		}
		made, err := service(c).CreateToken(c, &projectpb.ProjectTokenCreateRequest{Project: c.Args[0], Role: c.Args[1], ExpiresIn: seconds, Id: *id})
		if err != nil {
			return err
		}
		if *bare {
			c.Out.Line(made.GetToken())
			return nil
		}
		claims := client.ClaimsOf(made.GetToken())
		var issued, ends int64
		if claims.IssuedAt != nil {
			issued = claims.IssuedAt.Unix()
		}
		if claims.ExpiresAt != nil {
			ends = claims.ExpiresAt.Unix()
		}
		c.Out.Printf("Token created for %s.\n  ID: %s\n  Issued At: %s\n  Expires At: %s\n  Token: %s\n",
			claims.Subject, claims.ID, command.Timestamp(issued), command.Timestamp(ends), made.GetToken())
		return nil
	})
}

func newListTokens() *cobra.Command {
	cmd := command.New("list-tokens PROJECT ROLE", "List a role's tokens", "kedge proj role list-tokens shop deployer")
	cmd.Aliases = []string{"list-token", "token-list"}
	output := command.Output(cmd, "wide", "name")
	unix := cmd.Flags().BoolP("unixtime", "u", false, "show times as seconds since 1970")
	return command.Run(cmd, func(c *command.Call) error {
		r, err := getRole(c)
		if err != nil {
			return err
		}
		return command.Listing[v1alpha1.JWTToken]{
			Header: []any{"ID", "ISSUED AT", "EXPIRES AT"}, Name: func(t v1alpha1.JWTToken) string { return t.ID },
			Row: func(t v1alpha1.JWTToken) []any {
				if *unix {
					return []any{t.ID, t.IssuedAt, t.ExpiresAt}
				}
				return []any{t.ID, command.Timestamp(t.IssuedAt), command.Timestamp(t.ExpiresAt)}
			},
		}.Print(c, output, r.JWTTokens)
	})
}

func newDeleteToken() *cobra.Command {
	cmd := command.New("delete-token PROJECT ROLE TOKEN", "Delete a token by its id, or all that were issued in one second since 1970",
		"kedge proj role delete-token shop deployer pipeline", "kedge proj role delete-token shop deployer 1767225600")
	cmd.Aliases = []string{"token-delete", "remove-token"}
	return command.Run(command.Asks(cmd), func(c *command.Call) error {
		r, err := getRole(c)
		if err != nil {
			return err
		}
		request := &projectpb.ProjectTokenDeleteRequest{Project: c.Args[0], Role: r.Name}
		if issued, _ := strconv.ParseInt(c.Args[2], 10, 64); slices.ContainsFunc(r.JWTTokens, func(t v1alpha1.JWTToken) bool { return t.ID == c.Args[2] }) {
			request.Id = c.Args[2]
		} else if request.Iat = issued; !slices.ContainsFunc(r.JWTTokens, func(t v1alpha1.JWTToken) bool { return t.IssuedAt == issued }) {
			return fmt.Errorf("the role %s has no token with the id or the time %q", r.Name, c.Args[2])
		}
		if err := c.Confirm("delete the token %s of role %s", c.Args[2], r.Name); err != nil {
			return err
		}
		if _, err = service(c).DeleteToken(c, request); err == nil {
			c.Out.Line("token '", c.Args[2], "' deleted")
		}
		return err
	})
}
