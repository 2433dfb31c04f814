UNWIND $users AS node
MATCH (user) WHERE id(user) = node
MATCH (user)<-[tie:INFLUENCES]-(other)
RETURN collect(node) AS user, collect(id(other)) AS other, collect(id(tie)) AS edge
