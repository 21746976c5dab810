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
    depguard:
      rules:
        contained:
          files: ["**/shellbackend/**", "**/command/**", "**/gitops/**", "!$test"]
          deny:
            - {pkg: os, desc: "a script reaches no host file, variable or program"}
            - {pkg: io/ioutil, desc: a script reaches no host file}
            - {pkg: plugin, desc: a script reaches no host program}
            - {pkg: golang.org/x/sys, desc: a script reaches no host call}
            - {pkg: mvdan.cc/sh/v3/interp, desc: it reaches the host}
            - {pkg: mvdan.cc/sh/v3/expand, desc: it reaches the host}
        sql:
          files: ["!**/sqlfs/**", "!$test"]
          deny:
            - {pkg: zombiezen.com/go/sqlite, desc: only sqlfs has SQL}
        litestream:
          files: ["!**/internal/replica/**"]
          deny:
            - {pkg: github.com/benbjohnson/litestream, desc: it slows the start of each exec}
        minio:
          files: ["!**/internal/replica/**", "!**/internal/buckettest/**", "!$test"]
          deny:
            - {pkg: github.com/minio/minio-go, desc: it slows the start of each exec}
        replica:
          files: ["!**/cmd/computerfsd/**", "!**/internal/server/**"]
          deny:
            - {pkg: github.com/computerfs/computerfs/cmd/computerfsd/internal/replica, desc: only computerfsd replicates}
        sqlfs:
          files: ["**/sqlfs/**", "!$test"]
          list-mode: lax
          allow: [github.com/computerfs/computerfs/sqlfs/internal, github.com/computerfs/computerfs/internal/host/sidefile]
          deny:
            - {pkg: github.com/computerfs/computerfs, desc: sqlfs is the bottom layer}
        above-sqlfs:
          files: ["**/mount/**", "**/command/**", "**/internal/bucket/**", "!$test"]
          list-mode: lax
          allow: [github.com/computerfs/computerfs/sqlfs, github.com/computerfs/computerfs/internal/pure/wording, github.com/computerfs/computerfs/internal/host/fusedevice]
          deny:
            - {pkg: github.com/computerfs/computerfs, desc: this layer stands on sqlfs alone}
        shell:
          files: ["**/shellbackend/**", "!$test"]
          deny:
            - {pkg: github.com/computerfs/computerfs$, desc: imports point down}
            - {pkg: github.com/computerfs/computerfs/gitops, desc: the root package registers git}
            - {pkg: github.com/computerfs/computerfs/mount, desc: the shell stands on sqlfs alone}
            - {pkg: github.com/computerfs/computerfs/tools, desc: imports point down}
        git:
          files: ["**/gitops/**", "!$test"]
          deny:
            - {pkg: github.com/computerfs/computerfs$, desc: imports point down}
            - {pkg: github.com/computerfs/computerfs/shellbackend, desc: git meets the shell in command}
            - {pkg: github.com/computerfs/computerfs/mount, desc: git stands on sqlfs alone}
            - {pkg: github.com/computerfs/computerfs/tools, desc: imports point down}
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^(shellbackend|command|gitops)/
      - linters: [forbidigo, lll]
        path: _test\.go$
      - linters: [forbidigo]
        text: syscall\.(Errno|Signal)

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
