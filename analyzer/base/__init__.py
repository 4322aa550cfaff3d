"""What every other folder shares: options, findings, wording, timings and the cache."""
