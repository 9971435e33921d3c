package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/cli/command"
	"github.com/kedge-cd/kedge/internal/cli/terminal"
	"github.com/kedge-cd/kedge/internal/customization"
	"github.com/kedge-cd/kedge/internal/health"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// verdict is the JSON of kedge health.
type verdict struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Status is empty if nothing checks the kind.
	Status   v1alpha1.HealthStatusCode `json:"status"`
	Message  string                    `json:"message"`
	Advisory bool                      `json:"advisory"`
}

var verdicts = command.Listing[verdict]{Header: command.Header("KIND NAMESPACE NAME HEALTH MESSAGE"), Row: func(v verdict) []any {
	switch {
	case v.Status == "":
		v.Status, v.Message = "-", "nothing checks this kind"
	case v.Advisory:
		v.Message = "(a guess, which holds no wave) " + v.Message
	}
	return []any{v.Kind, v.Namespace, v.Name, terminal.Status(v.Status), v.Message}
}}

func newHealth() *cobra.Command {
	cmd := command.New("health FILE...", `Print the health of saved objects, as the controller would judge it

A file is YAML or JSON, as kubectl get prints it, or - for standard input. It exits with 0 if no object is worse than
Healthy, and with 1 otherwise.`,
		"kedge health deployment.yaml", "kedge health database.yaml --script database.lua", "kedge health database.yaml --argocd-cm-path argocd-cm.yaml")
	cmd.GroupID = groupOffline
	script := cmd.Flags().String("script", "", "a `FILE` of Lua that judges every object")
	libraries := cmd.Flags().Bool("open-libs", false, "give that script Lua's standard libraries, as useOpenLibs does")
	settings := cmd.Flags().String("argocd-cm-path", "", "a `FILE` that holds the ConfigMap argocd-cm, whose scripts to use")
	output := command.Output(cmd, "wide")
	cmd.MarkFlagsMutuallyExclusive("script", "argocd-cm-path")
	return command.Run(cmd, func(c *command.Call) error {
		objects, err := readObjects(c, c.Args...)
		if err != nil {
			return err
		}
		var cm map[string]string
		if *script != "" {
			cm, err = scriptSettings(c, *script, *libraries, objects)
		} else if *settings != "" {
			cm, err = savedSettings(c, *settings)
		}
		if err != nil {
			return err
		}
		checker, faults := health.NewChecker(cm)
		if len(faults) > 0 {
			return fmt.Errorf("%s: %w", cmp.Or(*script, *settings), errors.Join(faults...))
		}
		var all []verdict
		worst := v1alpha1.HealthHealthy
		for _, object := range objects {
			result, err := assess(checker, object)
			if err != nil {
				return err
			}
			if !result.Advisory && health.Worse(result.Status, worst) {
				worst = result.Status
			}
			all = append(all, verdict{object.GroupVersionKind().Group, object.GetKind(), object.GetNamespace(), object.GetName(), result.Status, result.Message, result.Advisory})
		}
		if err := verdicts.Print(c, output, all); err != nil || worst == v1alpha1.HealthHealthy {
			return err
		}
		return exit(exitFound)
	})
}

func readObjects(c *command.Call, files ...string) (objects []*unstructured.Unstructured, _ error) {
	for _, file := range files {
		manifests, err := c.ReadManifests(file)
		if err != nil {
			return nil, err
		}
		for _, data := range manifests {
			object := &unstructured.Unstructured{}
			if err := object.UnmarshalJSON(data); err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
			objects = append(objects, object)
		}
	}
	return objects, nil
}

func assess(checker *health.Checker, object *unstructured.Unstructured) (health.Result, error) {
	if kind := object.GroupVersionKind().GroupKind(); kind != resource.Application || checker.Custom(kind) {
		return checker.Assess(object), nil
	}
	var app v1alpha1.Application
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &app); err != nil {
		return health.Result{}, fmt.Errorf("application %s: %w", object.GetName(), err)
	}
	return application.Health(&app), nil
}

func scriptSettings(c *command.Call, file string, libraries bool, objects []*unstructured.Unstructured) (map[string]string, error) {
	text, err := c.ReadText(file)
	if err == nil && strings.TrimSpace(string(text)) == "" {
		err = fmt.Errorf("%s is empty", file)
	}
	cm := map[string]string{}
	for _, object := range objects {
		kind := strings.Replace(customization.Target(object.GroupVersionKind().GroupKind()), "/", "_", 1)
		cm["resource.customizations.health."+kind], cm["resource.customizations.useOpenLibs."+kind] = string(text), strconv.FormatBool(libraries)
	}
	return cm, err
}

// savedSettings takes a file's only ConfigMap, or the one named argocd-cm.
func savedSettings(c *command.Call, file string) (map[string]string, error) {
	objects, err := readObjects(c, file)
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		if object.GetKind() == "ConfigMap" && (len(objects) == 1 || object.GetName() == "argocd-cm") {
			data, _, err := unstructured.NestedStringMap(object.Object, "data")
			if err != nil {
				return nil, fmt.Errorf("%s: each value of a ConfigMap must be text, so put numbers and true in quotes: %w", file, err)
			}
			return data, nil
		}
	}
	return nil, fmt.Errorf("%s holds no ConfigMap named argocd-cm", file)
}
