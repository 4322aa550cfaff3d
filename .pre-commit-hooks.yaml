# whycopy spreads files over the cores by itself, hence `require_serial`.
- id: whycopy
  name: whycopy
  description: Fail on a warning or an error that is not in the baseline.
  entry: whycopy analyze --check
  language: python
  files: (?i)\.mlir$
  require_serial: true
- id: whycopy-fold
  name: whycopy fold
  description: Apply the proven folds.
  entry: whycopy fold --write
  language: python
  files: (?i)\.mlir$
  require_serial: true
