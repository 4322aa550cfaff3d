"""The analysis and the legality of folds, in Soufflé Datalog. main.dl is the place to start."""
