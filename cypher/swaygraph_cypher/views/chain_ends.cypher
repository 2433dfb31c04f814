MATCH (first:User {id: $a}), (last:User {id: $b}) WHERE first <> last
RETURN id(first) AS first, id(last) AS last
