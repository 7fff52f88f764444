import sys

from rowlift_gui.app import main

sys.exit(main())
