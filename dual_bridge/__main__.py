from dual_bridge.cli.app import main

main()
