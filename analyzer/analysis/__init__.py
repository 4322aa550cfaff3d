"""The stages put together for one file: `analyze`, `explain`, `query` and the previews of folds."""
