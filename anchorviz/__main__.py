from anchorviz.cli import main

raise SystemExit(main())
