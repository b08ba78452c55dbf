from karum.cli import main

main()
