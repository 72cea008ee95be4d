version: "2"

run:
  timeout: 15m

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - depguard
    - forbidigo
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    staticcheck:
      # Error text follows the GNU tools', capitals and all (ST1005), and the QF
      # checks are an editor's offers, not faults.
      checks: [all, -ST1003, -ST1005, -ST1016, -ST1020, -ST1021, -ST1022, -QF*]
    # These two keep what a script can run away from the host. The exclusions
    # below say where they apply.
    depguard:
      rules:
        sandbox:
          list-mode: lax
          allow: [net/url, net/netip]
          deny:
            - {pkg: os, desc: a script must not reach the host}
            - {pkg: io/ioutil, desc: a script must not reach the host}
            - {pkg: net, desc: a script must not reach the network}
            - {pkg: syscall, desc: use the errors of package vfs}
            - {pkg: golang.org/x/sys, desc: a script must not reach the host}
            - {pkg: plugin, desc: a script must not reach the host}
            - {pkg: path/filepath, desc: it follows the host's rules and reads its files; use path}
            - {pkg: mvdan.cc/sh/v3/interp, desc: it reaches the host}
            - {pkg: mvdan.cc/sh/v3/expand, desc: it looks users up on the host}
        unsafe:
          list-mode: lax
          files:
            - $all
            - '!**/internal/text/view/*.go'
            - '!**/commands/sqlite/engine.go'
          deny:
            - {pkg: unsafe, desc: use the helpers of internal/text/view}
    forbidigo:
      analyze-types: true
      forbid:
        - {pattern: '^(fmt\.Print(f|ln)?|print|println)$', msg: this writes to the host's streams}
        - {pattern: '^time\.Local$', msg: this is the host's zone}
        - {pattern: '^time\.Sleep$', msg: nothing can stop it; wait on the context too}
  exclusions:
    rules:
      - linters: [depguard, forbidigo]
        text: &sandbox-rules "list 'sandbox'|forbidden"
        path: _test\.go$
      - linters: [depguard, forbidigo]
        text: *sandbox-rules
        path-except: ^(interp|builtins|commands|internal)/
      - linters: [depguard, forbidigo]
        text: *sandbox-rules
        path: ^commands/(internal/wasm/(cache|map_unix)|python/runtime)\.go$
      - linters: [depguard, forbidigo]
        text: *sandbox-rules
        path: ^(commands/curl|internal/conformance|internal/testing)/

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
