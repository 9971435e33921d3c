package migrate

import (
	"fmt"
	"strings"
)

var headings = map[Level]string{
	Unsupported: "Kedge cannot serve these as they are",
	Syncs:       "These would sync on takeover",
	Unknown:     "These could not be checked",
	Differs:     "These would behave otherwise",
}

func indent(text, by string) string {
	return by + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n"+by) + "\n"
}

// Text is the report for people. Scripts are not indented, so that they can be pasted.
func (r *Report) Text() string {
	var out strings.Builder
	fmt.Fprintf(&out, "Namespace %s has %d Applications and %d ApplicationSets.\n", r.Namespace, r.Applications, r.ApplicationSets)
	var last Finding
	for _, f := range r.Findings {
		if f.Level != last.Level {
			fmt.Fprintf(&out, "\n%s:\n", headings[f.Level])
		}
		if f.Level != last.Level || f.Subject != last.Subject {
			fmt.Fprintf(&out, "  %s\n", f.Subject)
		}
		if out.WriteString(indent(f.Message, "    ")); f.Diff != "" {
			out.WriteString(indent(f.Diff, "      "))
		}
		last = f
	}
	switch {
	case !r.Rendered:
		out.WriteString("\nNothing was rendered. Add --render to see which Applications would sync on takeover.\n")
	case r.Clear():
		out.WriteString("\nNo Application would sync on takeover.\n")
	}
	if len(r.SelfManaging) > 0 {
		fmt.Fprintf(&out, "\nArgo CD manages itself, through the Application %s. Do not delete that: it would take the CRDs and the settings with it.\n", listOf(r.SelfManaging))
	}
	if len(r.Steps) == 0 {
		out.WriteString("\nThe namespace has no Deployment or StatefulSet of Argo CD, so there is none to stop.\n")
		return out.String()
	}
	writeSteps(&out, "To switch", r.Steps)
	writeSteps(&out, "To go back, from any of those steps", r.WayBack)
	return out.String()
}

func writeSteps(out *strings.Builder, heading string, all []Step) {
	fmt.Fprintf(out, "\n%s:\n", heading)
	for i, step := range all {
		if fmt.Fprintf(out, "\n%d. %s: %s\n", i+1, step.Name, step.Text); step.Script != "" {
			fmt.Fprintf(out, "\n%s\n", step.Script)
		}
	}
}
