# The pinned generators and linters, built from .ci/tools. The sandbox keeps its own programs in the user's cache.
TOOLS ?= $(CURDIR)/.tools
export PATH := $(TOOLS):$(TOOLS)/node/bin:$(PATH)

.PHONY: web bench bench-web test-web screenshots node help demo test soak test-cli test-switch build image dist lint generate
.DEFAULT_GOAL := help

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-11s %s\n", $$1, $$2 }' Makefile

# Only the command line counts: ROOT and REPO are common names for variables that mean something else.
from-command-line = $(if $(filter command line,$(origin $1)),$(value $1))

demo: export KEDGE_DEMO_EXAMPLE = $(call from-command-line,EXAMPLE)
demo: export KEDGE_DEMO_ROOT = $(call from-command-line,ROOT)
demo: export KEDGE_DEMO_REPO = $(call from-command-line,REPO)
demo: export KEDGE_DEMO_SSO = $(call from-command-line,SSO)
demo: ## Deploy an example to a throwaway cluster; EXAMPLE=NAME picks it, ROOT=FILE deploys yours, REPO=DIR serves your clone, SSO=1 adds Dex
	@$(MAKE) --no-print-directory web || echo "Going on without the dashboard."
	@echo "Building the demo. The first time, Go fetches and compiles its modules, which takes minutes."
	@go build -o "$(TOOLS)/demo" ./internal/sandbox/demo
	@exec "$(TOOLS)/demo"

# The end-to-end tests mostly wait, so more of them run at once than there are cores.
test: test-web ## Run every test, the end-to-end ones included
	go run ./internal/sandbox/tools/install
	go test -timeout=45m -parallel=4 ./...

test-web: web ## Run the dashboard's tests, in Chromium too; SPEC=NAME picks one file of web/e2e
	cd web && npm test && npm run e2e -- $(call from-command-line,SPEC)

screenshots: web ## Write a picture of every page to web/screenshots
	cd web && npm run screenshots

bench-flag = $(if $(call from-command-line,$2),-$1='$(subst ','\'',$(call from-command-line,$2))')

bench: ## Measure Kedge with APPS=1000 Applications; ARGOCD=FILE ARGOCD_CRDS=DIR adds Argo CD, CASES=all growth, PROFILES=DIR profiles
	@go build -o "$(TOOLS)/bench" ./internal/sandbox/bench
	@exec "$(TOOLS)/bench" $(call bench-flag,apps,APPS) $(call bench-flag,argocd,ARGOCD) $(call bench-flag,argocd-crds,ARGOCD_CRDS) \
		$(call bench-flag,cases,CASES) $(call bench-flag,profiles,PROFILES) $(call bench-flag,plot,PLOT)

bench-web: web ## Time the dashboard with 10,000 Applications, and with a tree of 2,000 resources
	cd web && npm run benchmark

soak: ## Cause changes and faults for FOR=30m, from SEED=1, then check the clusters and the services
	go run ./internal/sandbox/tools/install
	go test -count=1 -timeout=0 -v -run='^TestSoak$$' ./services/e2e \
		-soak=$(or $(call from-command-line,FOR),30m) -soak-seed=$(or $(call from-command-line,SEED),1)

test-cli: ## Drive Kedge with the stock argocd CLI, whose path is ARGOCD
	go test -tags=stockcli -count=1 -timeout=25m -v -run=TestStockCLI ./services/e2e -argocd="$(abspath $(ARGOCD))"

test-switch: ## Play the switch and the way back with Argo CD's binary ARGOCD, and its source in ARGOCD_SOURCE
	go test -tags=stockcli -count=1 -timeout=25m -v -run=TestStockSwitch ./services/e2e -argocd="$(abspath $(ARGOCD))" -argocd-source="$(abspath $(ARGOCD_SOURCE))"

build: web ## Write every binary to bin/
	go build -o bin/ ./cmd/...

image: export KEDGE_IMAGE = $(call from-command-line,IMAGE)
image: web ## Build the image for amd64 and arm64; IMAGE=REGISTRY/NAME:TAG pushes it, and otherwise it is saved in bin/
	go run ./internal/image/build -push="$$KEDGE_IMAGE"

dist: web ## Write the release archives and their checksums to dist/; a commit with no tag gives a snapshot
	go run ./internal/sandbox/tools/run goreleaser release --clean $$(git describe --exact-match --tags >/dev/null 2>&1 || echo --snapshot)

DASHBOARD := services/apiserver/internal/dashboard/files/dist/index.html
NODE_MODULES := web/node_modules/.package-lock.json

web: $(DASHBOARD) ## Build the dashboard, which kedge-api-server then embeds

$(DASHBOARD): $(NODE_MODULES) web/index.html web/vite.config.ts $(shell find web/src web/public)
	cd web && npm run --silent build -- --logLevel warn

$(NODE_MODULES): web/package-lock.json | node
	cd web && npm ci --ignore-scripts

node:
	@.ci/node "$(TOOLS)/node"

lint: tools-lint tools-buf tools-generate $(NODE_MODULES) ## Run golangci-lint, buf lint, ESLint and tsc, and check that generated code is fresh
	"$(TOOLS)/golangci-lint" run ./...
	"$(TOOLS)/buf" lint
	.ci/check-generated
	cd web && npm run generate -- --check && npm run typecheck && npm run lint

generate: tools-buf tools-generate $(NODE_MODULES) ## Generate the protobuf code, the deep copies, the CRDs, install.yaml and the dashboard's client
	.ci/generate
	cd web && npm run generate

tools-%:
	GOBIN="$(TOOLS)" go install -C .ci/tools/$* tool
