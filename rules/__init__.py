"""The analysis and the legality of folds, in Soufflé Datalog. docs/rules.md has a map of the folders."""
