TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/curfew/tools
TEMPL := $(TOOLS)/templ-v0.3.1118/templ
SQLC  := $(TOOLS)/sqlc-v1.31.1/sqlc
LINT  := $(TOOLS)/golangci-lint-v2.15.0/golangci-lint
TAILWIND := npx --yes tailwindcss@3.4.17
PKGS ?= ./...
BENCH ?= .
# The packages whose tests need a cluster or a browser, and those whose goroutines share memory.
SLOW  := ./internal/test/e2e ./internal/test/bench ./internal/test/testkit/... ./cmd/sandbox
RACED := ./internal/gateway/... ./internal/kube/... ./internal/audit/... ./handlers/kube
# It starts first, so that the others run while it waits.
LONGEST := ./internal/test/e2e
# `make check` vets.
TEST := go run ./internal/test/testkit/pgtest/shared go test -vet=off -timeout 30m -parallel 4
except = $(filter-out $(shell go list $(1)),$(shell go list $(PKGS)))
export RAPID_SEED ?= 1
VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
IMAGE_ARCHES ?= amd64 arm64
RELEASE = -trimpath -ldflags '-s -w -X github.com/curfew/curfew/internal/platform/buildinfo.release=$(VERSION)'
SUBJECTS ?= $(patsubst %/queries.sql,%,$(shell find internal -name queries.sql | sort))
GENERATED = find . -name '*_templ.go' -o -path './internal/*sql/*.go' -o -path ./static/app.css | sort | xargs cksum

.PHONY: help run build quick test race interop bench bench-search faults screenshots dist image image-test node-test check lint fresh generate templ sqlc css

help: ## List the targets
	@awk -F':.*## ' '/^[a-z-]+:.*## /{printf "  make %-12s %s\n", $$1, $$2}' Makefile

run: ## Try Curfew with a throwaway cluster and a sample workspace
	go build -o bin/sandbox ./cmd/sandbox
	@exec bin/sandbox

build: ## Build bin/curfew
	CGO_ENABLED=0 go build -o bin/curfew ./cmd/curfew

quick: ## Test the rules, on a real PostgreSQL with no cluster
	@$(TEST) $(call except,$(SLOW))

test: ## Run every test against real PostgreSQL, Kubernetes and Chromium, some with the race detector
	@go run ./internal/test/testkit/tools/setup
	@$(TEST) $(LONGEST) $(call except,$(RACED) $(LONGEST))
	$(TEST) -race $(RACED)

race: ## Run the MCP and end-to-end tests with the race detector too
	go test -timeout 40m -parallel 4 -race ./handlers/mcp ./internal/test/e2e

bench: ## Measure the gateway beside kubectl proxy and nginx, and the pages of a large install
	go test -run '^$$' -bench '$(BENCH)' -benchtime 3s -timeout 60m ./internal/test/bench

bench-search: ## Measure search on a folder in the BEIR layout (BEIR=DIR) or of runbooks (RUNBOOKS=DIR)
	go test -run '^$$' -bench '$(BENCH)' -timeout 60m ./handlers/mcp -beir '$(BEIR)' -runbooks '$(RUNBOOKS)'

faults: ## Break two replicas in many ways under load, and check that every promise held
	go test -tags faults -count 1 -timeout 30m -run TestFaults -v ./internal/test/e2e -faults.long
	go test -count 1 -parallel 4 -run TestTheGatewayWorksThroughAConnector ./internal/test/e2e -connector.all

screenshots: ## Take the manual's pictures from the sandbox
	go test -tags screenshots -count 1 -run TestScreenshots ./cmd/sandbox

dist: ## Build the release archives and their checksums into dist/
	rm -rf dist && mkdir dist
	@set -e; for platform in $(PLATFORMS); do \
	  name=curfew_$(VERSION)_$${platform%/*}_$${platform#*/}; echo $$name; \
	  CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} go build $(RELEASE) -o dist/$$name/ ./cmd/curfew; \
	  cp -R README.md docs deploy dist/$$name; tar -C dist -czf dist/$$name.tar.gz $$name; rm -r dist/$$name; \
	done
	cd dist && shasum -a 256 *.tar.gz > SHA256SUMS

image: ## Build the container image into dist/, with no Docker; PUSH=registry.example.com/curfew:1 also pushes it
	@set -e; mkdir -p dist; for arch in $(IMAGE_ARCHES); do echo linux/$$arch; \
	  CGO_ENABLED=0 GOOS=linux GOARCH=$$arch go build $(RELEASE) -o bin/image/$$arch ./cmd/curfew; done
	go build -C deploy/image -o ../../bin/image/build .
	@bin/image/build --version '$(VERSION)' --archive 'dist/curfew_$(VERSION)_oci.tar' --push '$(PUSH)' \
	  $(foreach arch,$(IMAGE_ARCHES),--binary $(arch)=bin/image/$(arch))

image-test: ## Build the image, and run it as server and as connector (needs Linux)
	go test -tags image -count 1 -timeout 30m -run TestTheImage -v ./internal/test/e2e

node-test: ## Run both charts as pods under a real kubelet, in an emulated machine (needs root on Debian for amd64)
	go test -tags node -count 1 -timeout 90m -v ./internal/test/node

interop: ## Try the MCP servers with the protocol's Inspector and conformance suite (needs npm)
	go test -tags interop -count 1 -timeout 15m -run TestInterop -v ./handlers/mcp

check: fresh lint ## Lint, vet, and check that generated files are fresh
	go vet ./...
	cd deploy/image && go vet ./... && $(LINT) run ./...

lint: $(LINT)
	$(LINT) run $(PKGS)

fresh: $(TEMPL) $(SQLC)
	@before=$$($(GENERATED)) && $(MAKE) --no-print-directory generate && \
	if [ "$$before" != "$$($(GENERATED))" ]; then echo 'Generated files were stale. They are rebuilt now: commit them.' >&2; exit 1; fi

generate: templ sqlc css ## Rebuild the templates, queries and CSS (the CSS needs Node)

templ: $(TEMPL)
	$(TEMPL) generate -path views -log-level warn

# Each subject that has a queries.sql gets its own package, with the options in .sqlc.yaml.
sqlc: $(SQLC)
	@{ sed '/^sql:/,$$d' .sqlc.yaml; echo 'sql:'; for dir in $(SUBJECTS); do \
	  sed -e '1,/^sql:/d' -e "s|DIR|$$dir|" -e "s|NAME|$${dir##*/}|" .sqlc.yaml; done; } > .sqlc.generated.yaml
	$(SQLC) generate -f .sqlc.generated.yaml

css:
	BROWSERSLIST_IGNORE_OLD_DATA=1 $(TAILWIND) --minify -i views/app.css -o static/app.css

$(TEMPL):
	GOBIN=$(@D) go install github.com/a-h/templ/cmd/templ@$(patsubst templ-%,%,$(notdir $(@D)))
$(SQLC):
	GOBIN=$(@D) go install github.com/sqlc-dev/sqlc/cmd/sqlc@$(patsubst sqlc-%,%,$(notdir $(@D)))
$(LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(patsubst golangci-lint-%,%,$(notdir $(@D)))
