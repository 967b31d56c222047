"""`python -m confusion` is the `confusion` command."""

from confusion._cli.main import main

if __name__ == "__main__":
    main()
