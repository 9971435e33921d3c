package cli

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/kedge-cd/kedge/internal/cli/accounts"
	"github.com/kedge-cd/kedge/internal/cli/apps"
	"github.com/kedge-cd/kedge/internal/cli/client"
	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/destinations"
	"github.com/kedge-cd/kedge/internal/cli/projects"
	"github.com/kedge-cd/kedge/internal/cli/repos"
	"github.com/kedge-cd/kedge/pkg/api/clusterpb"
	"github.com/kedge-cd/kedge/pkg/api/notificationpb"
	"github.com/kedge-cd/kedge/pkg/api/versionpb"
)

// groupServer heads, in --help, the commands that call the API.
const groupServer = "server"

// addServerCommands puts the connection flags on the root, since scripts write them before the command too.
func addServerCommands(root *cobra.Command) {
	connection := client.Flags()
	root.PersistentFlags().AddFlagSet(connection)
	root.AddGroup(&cobra.Group{ID: groupServer, Title: "With a server:"})
	for _, cmd := range slices.Concat(accounts.Commands(), apps.Commands(), repos.Commands(), []*cobra.Command{projects.Command(), destinations.Command(), newVersion(), newSettings()}) {
		cmd.GroupID = groupServer
		cmd.SetUsageTemplate(root.UsageTemplate() + "\nFor --server, --auth-token and the other connection flags, see kedge --help.\n")
		root.AddCommand(cmd)
	}
	// To ignore --context in a command that has its own way to a cluster would send it to the wrong one.
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		top := cmd
		for top.HasParent() && top.Parent() != root {
			top = top.Parent()
		}
		connection.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed && top.GroupID != groupServer {
				err = fmt.Errorf("%s does not call the API, and has no --%s; see %[1]s --help", cmd.CommandPath(), flag.Name)
			}
		})
		return err
	}
	help := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if cmd != root {
			connection.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
		}
		help(cmd, args)
	})
}

func clientVersion() *versionpb.VersionMessage {
	version := &versionpb.VersionMessage{GoVersion: runtime.Version(), Compiler: runtime.Compiler, Platform: runtime.GOOS + "/" + runtime.GOARCH}
	build, ok := debug.ReadBuildInfo()
	if !ok {
		return version
	}
	version.Version = build.Main.Version
	for _, setting := range build.Settings {
		switch setting.Key {
		case "vcs.revision":
			version.GitCommit = setting.Value
		case "vcs.time":
			version.BuildDate = setting.Value
		}
	}
	return version
}

func newVersion() *cobra.Command {
	cmd := command.New("version", "Print the versions of this program and of the server", "kedge version", "kedge version --client --short")
	output := command.Output(cmd, "wide", "short")
	only := cmd.Flags().Bool("client", false, "ask no server")
	short := cmd.Flags().Bool("short", false, "the same as --output short")
	return command.Run(cmd, func(c *command.Call) (failure error) {
		versions := map[string]*versionpb.VersionMessage{"client": clientVersion()}
		if !*only {
			var server *versionpb.VersionMessage
			if server, failure = versionpb.NewVersionServiceClient(c).Version(c, &emptypb.Empty{}); failure == nil {
				versions["server"] = server
			}
		}
		if output.IsData() {
			return errors.Join(failure, c.Out.Data(output.Value, versions))
		}
		for _, part := range [][2]string{{"client", "kedge"}, {"server", "kedge-api-server"}} {
			if v := versions[part[0]]; v != nil {
				printVersion(c, part[1], v, *short || output.Value == "short")
			}
		}
		return failure
	})
}

func printVersion(c *command.Call, name string, v *versionpb.VersionMessage, short bool) {
	c.Out.Line(name, ": ", v.GetVersion())
	for _, detail := range [][2]string{
		{"BuildDate", v.GetBuildDate()}, {"GitCommit", v.GetGitCommit()}, {"GoVersion", v.GetGoVersion()}, {"Platform", v.GetPlatform()},
		{"ExtraBuildInfo", v.GetExtraBuildInfo()}, {"Kustomize Version", v.GetKustomizeVersion()}, {"Helm Version", v.GetHelmVersion()},
		{"Kubectl Version", v.GetKubectlVersion()}, {"Jsonnet Version", v.GetJsonnetVersion()},
	} {
		if !short && detail[1] != "" {
			c.Out.Line("  ", detail[0], ": ", detail[1])
		}
	}
}

func newSettings() *cobra.Command {
	show := func(name, summary string, ask func(*command.Call) (proto.Message, error)) *cobra.Command {
		cmd := command.New(name, summary, "kedge settings "+name)
		output := command.Output(cmd, "yaml")
		return command.Run(cmd, func(c *command.Call) error {
			answer, err := ask(c)
			if err != nil {
				return err
			}
			return c.Out.Data(output.Value, answer)
		})
	}
	return command.Group("settings", "Show how the server is set up",
		show("get", "Print the settings that clients may see", func(c *command.Call) (proto.Message, error) {
			return clusterpb.NewSettingsServiceClient(c).Get(c, &clusterpb.SettingsQuery{})
		}),
		show("plugins", "List the config management plugins", func(c *command.Call) (proto.Message, error) {
			return clusterpb.NewSettingsServiceClient(c).GetPlugins(c, &clusterpb.SettingsQuery{})
		}),
		show("notification-triggers", "List the triggers of notifications", func(c *command.Call) (proto.Message, error) {
			return notificationpb.NewNotificationServiceClient(c).ListTriggers(c, &notificationpb.TriggersListRequest{})
		}),
		show("notification-templates", "List the templates of notifications", func(c *command.Call) (proto.Message, error) {
			return notificationpb.NewNotificationServiceClient(c).ListTemplates(c, &notificationpb.TemplatesListRequest{})
		}),
		show("notification-services", "List the services that notifications can go to", func(c *command.Call) (proto.Message, error) {
			return notificationpb.NewNotificationServiceClient(c).ListServices(c, &notificationpb.ServicesListRequest{})
		}))
}
