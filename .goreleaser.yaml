# `make dist` runs this. The flags are also those of `make image`, so that the two share a build cache.
version: 2
project_name: kedge

builds:
- &cli
  id: kedge
  binary: kedge
  main: ./cmd/kedge
  goos: [linux, darwin]
  goarch: [amd64, arm64]
  env: [CGO_ENABLED=0]
  flags: [-trimpath]
  ldflags: [-s -w]
  mod_timestamp: "{{ .CommitTimestamp }}"
- {<<: *cli, goos: [linux], id: kedge-api-server, binary: kedge-api-server, main: ./cmd/kedge-api-server}
- {<<: *cli, goos: [linux], id: kedge-application-controller, binary: kedge-application-controller, main: ./cmd/kedge-application-controller}
- {<<: *cli, goos: [linux], id: kedge-appset-controller, binary: kedge-appset-controller, main: ./cmd/kedge-appset-controller}
- {<<: *cli, goos: [linux], id: kedge-notifications, binary: kedge-notifications, main: ./cmd/kedge-notifications}
- {<<: *cli, goos: [linux], id: kedge-repo-server, binary: kedge-repo-server, main: ./cmd/kedge-repo-server}

archives:
- name_template: "kedge_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
  formats: [tar.gz]
  # macOS gets the CLI alone.
  allow_different_binary_count: true
  files: [README.md, docs, deploy/install*.yaml, deploy/values-ha.yaml, deploy/monitoring, deploy/crds/*.yaml, deploy/chart, deploy/examples]

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "snapshot-{{ .ShortCommit }}"

changelog:
  disable: true

# Nothing is published from here.
release:
  disable: true
