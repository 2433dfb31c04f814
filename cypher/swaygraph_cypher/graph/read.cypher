// No row means that swaygraph has never written here. The label is the one that cannot be renamed.
MATCH (graph:Swaygraph {name: 'graph'})
RETURN graph.id AS id, graph.format AS format, coalesce(graph.mapping, '{}') AS mapping,
       coalesce(graph.cleaned, false) AS cleaned,
       // Those versions that kept no list wrote these three.
       CASE WHEN graph.cleaned THEN [] ELSE coalesce(graph.properties, ['community', 'influence', 'susceptibility']) END AS properties
