package appsetcontroller

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/appstore"
	"github.com/kedge-cd/kedge/internal/generate"
	"github.com/kedge-cd/kedge/internal/generate/update"
	"github.com/kedge-cd/kedge/internal/wording"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// Annotations of a set that users write.
const (
	guardPercentAnnotation = "kedge.dev/deletion-guard-percent"
	guardMinimumAnnotation = "kedge.dev/deletion-guard-minimum"
)

const (
	// guardOpening is read back from the condition, to recall how many there were when the guard stepped in.
	guardOpening = "deleting %d of %d Applications waits for approval"
	guardListed  = 500
)

// pullRequestGenerators says, for each entry of generators, whether it lists pull requests.
func (p *pass) pullRequestGenerators() []bool {
	lists := make([]bool, len(p.set.Spec.Generators))
	for i := range lists {
		generate.Walk(&p.set.Spec.Generators[i], func(g *v1alpha1.ApplicationSetGenerator) { lists[i] = lists[i] || g.PullRequest != nil })
	}
	return lists
}

// guard takes a deletion of most of a set's Applications out of the plan, until that very list is approved.
func (p *pass) guard(plan *plan) {
	percent, minimum := p.threshold(guardPercentAnnotation, p.policy.guardPercent), p.threshold(guardMinimumAnnotation, p.policy.guardMinimum)
	if plan.doubtful {
		return
	}
	shown := p.verdict.guard
	p.verdict.guard = ""
	if lists := p.pullRequestGenerators(); len(lists) > 0 && !slices.Contains(lists, false) {
		return
	}
	var (
		exempt []*appstore.Record
		names  []string
		uids   []types.UID
	)
	for _, app := range plan.remove {
		if app.Annotations[update.PullRequestAnnotation] != "" {
			exempt = append(exempt, app)
		} else {
			names, uids = append(names, app.Name), append(uids, app.UID)
		}
	}
	// Renaming them all creates as many as it deletes, and must not count as half.
	total, count, before := plan.existing, 0, 0
	if _, err := fmt.Sscanf(shown, guardOpening, &count, &before); err == nil {
		total = max(min(total, before), len(names))
	}
	list := application.Digest(uids)
	if len(names) == 0 || len(names) < minimum || len(names)*100 <= total*percent || strings.TrimSpace(p.set.Annotations[application.SetApprovalAnnotation]) == list {
		return
	}
	plan.remove = exempt
	p.verdict.guard = fmt.Sprintf(guardOpening+": %s. To approve exactly this list, run: kubectl annotate --overwrite --namespace %s applicationset %s %s=%s",
		len(names), total, wording.List(names, guardListed), p.set.Namespace, p.set.Name, application.SetApprovalAnnotation, list)
}

func (p *pass) threshold(annotation string, fallback int) int {
	text, found := p.set.Annotations[annotation]
	value, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(text), "%"))
	if err == nil && value >= 0 {
		return min(value, 1_000_000)
	}
	if found {
		p.verdict.warn(conditionSettings, fmt.Sprintf("the annotation %s is %.40q, and not a whole number, so it stays %d", annotation, text, fallback))
	}
	return fallback
}
