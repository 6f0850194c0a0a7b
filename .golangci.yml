version: "2"
run:
  build-tags: [integration]
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
