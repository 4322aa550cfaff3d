pytest_plugins = ["whycopy.testing"]
