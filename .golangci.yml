version: "2"

linters:
  default: standard
  enable: [depguard, errorlint, forbidigo, lll, misspell, nolintlint, unconvert, wastedassign]
  settings:
    lll:
      line-length: 120
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    staticcheck:
      # Messages copy the real tools' words, capitals and full stops included.
      checks: [all, -ST1005, -ST1003, -QF1001, -QF1003, -QF1008]
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(fmt\.Print.*|print|println)$
          msg: a script's output goes to its own streams
        - pattern: ^syscall\.[A-Z][a-z]\w*$
          msg: a script reaches no host call
        - pattern: ^(time\.(Local|LoadLocation)|filepath\.(Abs|Glob|Walk|WalkDir|EvalSymlinks))$
          msg: this reads the host
        - pattern: ^(net\.(Dial.*|Listen.*|Lookup.*|DefaultResolver)|http\.(Get|Head|Post.*|Default.*|ProxyFromEnvironment))$
          msg: a script reaches the network through command.Network
        - pattern: ^libc\.X([^cf]|c[^a]|f[^r]).*$
          msg: of the C library, a script uses only calloc and free
    depguard:
      rules:
        contained:
          files: ["**/shellbackend/**", "**/command/**", "**/gitops/**", "**/internal/pure/**", "**/internal/python/**",
            "**/internal/wiring/**", "!$test"]
          deny:
            - {pkg: os, desc: "a script reaches no host file, variable or program"}
            - {pkg: io/ioutil, desc: a script reaches no host file}
            - {pkg: plugin, desc: a script reaches no host program}
            - {pkg: golang.org/x/sys, desc: a script reaches no host call}
            - {pkg: github.com/tetratelabs/wazero, desc: it can reach the host}
            - {pkg: mvdan.cc/sh/v3/interp, desc: it reaches the host}
            - {pkg: mvdan.cc/sh/v3/expand, desc: it reaches the host}
            - {pkg: github.com/computerfs/computerfs/internal/host, desc: it reaches the host}
        test-helpers:
          files: ["!**/internal/testing/**", "!$test"]
          deny:
            - {pkg: github.com/computerfs/computerfs/internal/testing, desc: it is for tests}
        sql:
          files: ["!**/sqlfs/**", "!$test"]
          deny:
            - {pkg: zombiezen.com/go/sqlite, desc: only sqlfs has SQL}
        script-sql:
          files: ["**/shellbackend/**", "**/command/**", "**/gitops/**", "**/internal/pure/**", "**/internal/python/**",
            "**/internal/wiring/**", "!**/shellbackend/internal/sqlite/engine/*.go", "!$test"]
          deny:
            - {pkg: modernc.org, desc: "it can reach the host, so a script uses it only through sqlite/engine"}
        litestream:
          files: ["!**/internal/replica/**"]
          deny:
            - {pkg: github.com/benbjohnson/litestream, desc: it slows the start of each exec}
        minio:
          files: ["!**/internal/replica/**", "!**/internal/testing/**", "!$test"]
          deny:
            - {pkg: github.com/minio/minio-go, desc: it slows the start of each exec}
        # Each layer lists the packages of this module that it may import. See docs/architecture.md.
        sqlfs:
          files: ["**/sqlfs/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/computerfs/computerfs/sqlfs/internal
            - github.com/computerfs/computerfs/internal/host/hostfile
            - github.com/computerfs/computerfs/internal/host/sidefile
            - github.com/computerfs/computerfs/internal/pure/pathname
            - github.com/computerfs/computerfs/internal/wiring
          deny:
            - {pkg: github.com/computerfs/computerfs, desc: sqlfs is the bottom layer}
        pure:
          files: ["**/internal/pure/**", "**/command/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/computerfs/computerfs/sqlfs
            - github.com/computerfs/computerfs/internal/pure
            - github.com/computerfs/computerfs/internal/wiring
          deny:
            - {pkg: github.com/computerfs/computerfs, desc: this layer stands on sqlfs and pure code alone}
        shell-and-git:
          files: ["**/shellbackend/**", "**/gitops/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/computerfs/computerfs/sqlfs
            - github.com/computerfs/computerfs/command
            - github.com/computerfs/computerfs/internal/pure
            - github.com/computerfs/computerfs/internal/wiring
            - github.com/computerfs/computerfs/shellbackend/internal
            - github.com/computerfs/computerfs/gitops/internal
          deny:
            - {pkg: github.com/computerfs/computerfs, desc: "the shell and git stand on sqlfs, and meet in command"}
        host:
          files: ["**/mount/**", "**/internal/host/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/computerfs/computerfs/sqlfs
            - github.com/computerfs/computerfs/command
            - github.com/computerfs/computerfs/internal
          deny:
            - {pkg: github.com/computerfs/computerfs, desc: imports point down}
        python:
          files: ["**/internal/python/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/computerfs/computerfs/sqlfs
            - github.com/computerfs/computerfs/command
            - github.com/computerfs/computerfs/internal/pure
            - github.com/computerfs/computerfs/internal/python
            - github.com/computerfs/computerfs/internal/wiring
          deny:
            - {pkg: github.com/computerfs/computerfs, desc: imports point down}
        transfer:
          files: ["**/transfer/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/computerfs/computerfs/sqlfs
            - github.com/computerfs/computerfs/command
            - github.com/computerfs/computerfs/gitops
            - github.com/computerfs/computerfs/internal
            - github.com/computerfs/computerfs/transfer/internal
          deny:
            - {pkg: github.com/computerfs/computerfs, desc: imports point down}
        linux-backend:
          files: ["**/linuxbackend/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/computerfs/computerfs/sqlfs
            - github.com/computerfs/computerfs/command
            - github.com/computerfs/computerfs/mount
            - github.com/computerfs/computerfs/internal
            - github.com/computerfs/computerfs/linuxbackend/internal
          deny:
            - {pkg: github.com/computerfs/computerfs, desc: imports point down}
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^(shellbackend|command|gitops|internal/pure|internal/python|internal/wiring)/
      - linters: [forbidigo, lll]
        path: _test\.go$
      - linters: [forbidigo]
        text: syscall\.(Errno|Signal)

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
