"""Changes to the IR, carried out on its text, so that every byte that need not change stays as it is."""
