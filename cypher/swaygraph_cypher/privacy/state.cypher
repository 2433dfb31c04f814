OPTIONAL MATCH (graph:Swaygraph {name: 'graph'})
RETURN graph.keyPrint AS key_print, COLLECT { MATCH (erased:Erased) RETURN erased.hash } AS hashes
