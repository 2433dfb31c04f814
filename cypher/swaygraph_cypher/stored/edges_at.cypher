// The loaded relationships at a page of users or items.
UNWIND $nodes AS node
MATCH (subject) WHERE id(subject) = node
MATCH (subject)-[edge:FRIEND|FOLLOWS|ACTED_ON|DECLINED|INTERACTED|WROTE|SCORED]-()
RETURN collect(id(edge)) AS edge
