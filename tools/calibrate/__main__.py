import sys

from tools.calibrate import stages

if __name__ == "__main__":
    sys.exit(stages.main())
