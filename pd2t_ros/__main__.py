import sys

from pd2t_ros.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
