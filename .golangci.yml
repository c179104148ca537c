version: "2"
run:
  timeout: 20m
  build-tags: [faults, image, interop, node, screenshots]
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - exhaustive
    - gocritic
    - lll
    - misspell
    - nilerr
    - nolintlint
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    lll:
      line-length: 120
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        rules-stay-below-the-transport:
          files: ["**/internal/**", "!**/internal/test/**", "!$test"]
          deny:
            - {pkg: github.com/labstack/echo, desc: internal knows no transport}
            - {pkg: github.com/curfew/curfew/handlers, desc: imports point from handlers to internal}
            - {pkg: github.com/curfew/curfew/views, desc: imports point from views to internal}
        views-know-no-handlers:
          files: ["**/views/**"]
          deny:
            - {pkg: github.com/curfew/curfew/handlers, desc: imports point from handlers to views}
        product-knows-no-test-support:
          files: ["!**/internal/test/**", "!**/cmd/sandbox/**", "!$test"]
          deny:
            - {pkg: github.com/curfew/curfew/internal/test, desc: test support stays out of the binary}
        # A wing imports only itself and the wings that come before it here.
        platform:
          files: ["**/internal/platform/**", "!$test"]
          list-mode: lax
          deny: &order [{pkg: github.com/curfew/curfew/internal, desc: a wing imports only the wings before it}]
          allow: [&platform github.com/curfew/curfew/internal/platform]
        audit:
          files: ["**/internal/audit/**", "!$test"]
          list-mode: lax
          deny: *order
          allow: [*platform, &audit github.com/curfew/curfew/internal/audit]
        outbox:
          files: ["**/internal/outbox/**", "!$test"]
          list-mode: lax
          deny: *order
          allow: [*platform, *audit, &outbox github.com/curfew/curfew/internal/outbox]
        kube:
          files: ["**/internal/kube/**", "!$test"]
          list-mode: lax
          deny: *order
          allow: [*platform, *audit, *outbox, &kube github.com/curfew/curfew/internal/kube]
        grants:
          files: ["**/internal/grants/**", "!$test"]
          list-mode: lax
          deny: *order
          allow: [*platform, *audit, *outbox, *kube, &grants github.com/curfew/curfew/internal/grants]
        identity:
          files: ["**/internal/identity/**", "!$test"]
          list-mode: lax
          deny: *order
          allow: [*platform, *audit, *outbox, *kube, *grants, &identity github.com/curfew/curfew/internal/identity]
        knowledge:
          files: ["**/internal/knowledge/**", "!$test"]
          list-mode: lax
          deny: *order
          allow: [*platform, *audit, *outbox, *kube, *grants, *identity, &knowledge github.com/curfew/curfew/internal/knowledge]
        agents:
          files: ["**/internal/agents/**", "!$test"]
          list-mode: lax
          deny: *order
          allow: [*platform, *audit, *outbox, *kube, *grants, *identity, *knowledge, &agents github.com/curfew/curfew/internal/agents]
        gateway:
          files: ["**/internal/gateway/**", "!$test"]
          list-mode: lax
          deny: *order
          allow: [*platform, *audit, *outbox, *kube, *grants, *identity, *knowledge, *agents, &gateway github.com/curfew/curfew/internal/gateway]
        workflow:
          files: ["**/internal/workflow/**", "!$test"]
          list-mode: lax
          deny: *order
          allow: [*platform, *audit, *outbox, *kube, *grants, *identity, *knowledge, *agents, *gateway, &workflow github.com/curfew/curfew/internal/workflow]
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [lll], source: '`(json|env|name|query|help|arg|cmd|short|default|placeholder|group):".*`$'} # Go cannot break a struct tag
formatters:
  enable: [gofmt, goimports]
