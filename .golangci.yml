version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # The examples defer Close as applications do.
      - path: ^examples/
        linters: [errcheck]
        source: defer [\w.]+\.Close\(\)
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
