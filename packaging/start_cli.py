import sys

from rowlift_core.cli.main import main

sys.exit(main())
