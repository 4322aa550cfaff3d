from whycopy.cli import main

main()
