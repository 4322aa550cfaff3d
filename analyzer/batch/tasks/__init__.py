"""What each command does with a file. They are apart so that a command imports only what it needs."""
