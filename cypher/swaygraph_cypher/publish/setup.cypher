// How the published run was made, if the next may be published as differences from it.
OPTIONAL MATCH (run:Run {status: 'published'})
RETURN run.setup AS setup
