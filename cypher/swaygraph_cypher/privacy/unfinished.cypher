RETURN EXISTS { (graph:Swaygraph {name: 'graph'}) WHERE graph.erasing } AS erasing
