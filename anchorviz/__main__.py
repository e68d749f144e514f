from anchorviz.cli import main

main()
