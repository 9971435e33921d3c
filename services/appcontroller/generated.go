package appcontroller

import (
	"github.com/kedge-cd/kedge/internal/application"
	"github.com/kedge-cd/kedge/internal/compare"
	"github.com/kedge-cd/kedge/internal/resource"
	"github.com/kedge-cd/kedge/internal/wording"
	"github.com/kedge-cd/kedge/pkg/apis/application/v1alpha1"
)

// shownHealth is the health for the status. As under Argo CD, a generated Application is not Progressing for a
// child's sake: it stands for a repository or a folder, whose children deploy on their own. A condition names
// them instead, and application.Health reads that, so whatever is ordered after it still waits for them.
func (p *pass) shownHealth(result *compare.Result) v1alpha1.HealthStatusCode {
	whole := result.Health()
	if whole != v1alpha1.HealthProgressing || application.SetOf(p.app) == "" || p.policy.health.Custom(resource.Application) {
		return whole
	}
	var (
		rest     compare.Result
		children []string
	)
	for _, item := range result.Items {
		if item.Child && !item.Above && item.Health.Status == v1alpha1.HealthProgressing {
			children = append(children, item.Key.Name)
		} else {
			rest.Items = append(rest.Items, item)
		}
	}
	if rest.Health() != v1alpha1.HealthHealthy {
		return whole
	}
	p.note(application.ConditionChildProgressing, "its health leaves out these child Applications, which are Progressing: "+wording.List(children, 10))
	return v1alpha1.HealthHealthy
}
