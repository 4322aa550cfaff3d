"""From decisions and the rules' witnesses to findings in words. Nothing here decides anything."""
