"""`python -m inconseg_ros` is the `inconseg` command."""

from inconseg_ros.cli.main import main

if __name__ == "__main__":
    main()
