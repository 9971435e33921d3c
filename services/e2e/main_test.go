package e2e

import (
	"testing"

	"github.com/kedge-cd/kedge/internal/render"
)

// beforeTests is for a test that must run in a process of another kind.
var beforeTests = func() {}

func TestMain(m *testing.M) {
	render.ServeIfWorker()
	beforeTests()
	afterCommit = checkPlan
	Main(m)
}
