"""Plans, and the steps that they are made of. Each step states itself to the kernel and carries itself out."""
