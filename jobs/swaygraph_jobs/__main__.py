from swaygraph_jobs.cli import main

main()
