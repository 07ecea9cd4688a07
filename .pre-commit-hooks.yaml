- id: togi
  name: togi
  description: Judge what the pushed branch touched
  entry: togi-pre-push
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: togi-fix
  name: togi-fix
  description: Fix the branch's findings and land one commit
  entry: togi-fix
  language: python
  stages: [manual]
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: togi-staged
  name: togi-staged
  description: Judge the commit that is about to be made
  entry: togi-staged
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
