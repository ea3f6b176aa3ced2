from fipple.cli import main

main()
