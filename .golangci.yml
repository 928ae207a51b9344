version: "2"

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - godox
    - misspell
    - nolintlint
    - unconvert
    - usetesting
    - wastedassign
  settings:
    errorlint:
      # A Java exception is an error that is never wrapped.
      asserts: false
      comparison: false
    staticcheck:
      # ST1005 is off because error texts are java's, with their capitals and full stops.
      checks: [all, -ST1003, -ST1005, -ST1016, -ST1020, -ST1021, -ST1022, -QF*]
      dot-import-whitelist:
        - github.com/kopi-jvm/kopi/internal/engine/asm
        - github.com/kopi-jvm/kopi/internal/engine/asm/amd64
        - github.com/kopi-jvm/kopi/internal/class/bytecode
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
