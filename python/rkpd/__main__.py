from rkpd.cli import main

raise SystemExit(main())
