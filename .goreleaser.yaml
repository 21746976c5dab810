# What a release holds. .ci/release builds it into dist/, and publishes nothing.
version: 2
project_name: computerfs

before:
  hooks:
    - .ci/notices build/THIRD-PARTY-NOTICES

# .ci/release always builds a "snapshot", as GoReleaser's other mode needs a remote to publish to.
snapshot:
  version_template: '{{ envOrDefault "COMPUTERFS_VERSION" "0.0.0-dev" }}'
release:
  disable: true

builds:
  - &program
    id: computerfs
    binary: computerfs
    main: ./cmd/computerfs
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/computerfs/computerfs/internal/pure/version.release={{ .Version }}"]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
  - <<: *program
    id: computerfsd
    binary: computerfsd
    main: ./cmd/computerfsd

archives:
  - formats: [tar.gz]
    wrap_in_directory: true
    builds_info: &owner
      owner: root
      group: root
    files:
      - {src: LICENSE, info: *owner}
      - {src: build/THIRD-PARTY-NOTICES, strip_parent: true, info: *owner}
      - {src: "*.md", info: *owner}
      - {src: docs, info: *owner}

nfpms:
  - formats: [deb]
    maintainer: The computerfs authors
    license: Apache-2.0
    section: devel
    description: |-
      durable workspace for AI agents, with review and undo
      computerfs keeps an agent's files and their history in one SQLite file.
      It has a built-in bash with git, an MCP server, a FUSE mount and a sandbox
      for native programs. computerfsd serves many workspaces over HTTP.
    # Only mounts, run and the Linux backend need it.
    recommends: [fuse3]
    contents:
      - {src: LICENSE, dst: /usr/share/doc/computerfs/copyright}
      - {src: build/THIRD-PARTY-NOTICES, dst: /usr/share/doc/computerfs/THIRD-PARTY-NOTICES}
      - {src: ./*.md, dst: /usr/share/doc/computerfs/}
      - {src: docs, dst: /usr/share/doc/computerfs/docs, type: tree}

checksum:
  name_template: checksums.txt
